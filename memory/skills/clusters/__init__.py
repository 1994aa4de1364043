"""Groups the errors of sessions and skill attempts, and records the calls that resolved them."""

"""Adding, retracting and reviewing facts."""

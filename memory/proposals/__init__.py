"""One inbox for what waits for an operator before agents are told of it."""

"""Whether reflections help: the chain of each firing, the control group, and the report."""

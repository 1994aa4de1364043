"""`cogneti trial`: forks a live model's run at its first firing, to see what a reflection does."""

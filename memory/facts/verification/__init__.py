"""Judges stored facts against the repository, on a read and in the background."""

"""The record of who changed each fact, and who was given it."""

"""Replays a project's history under other thresholds, and recommends a profile."""

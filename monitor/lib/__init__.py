"""Small utilities that know nothing of sessions or agents."""

"""Finds rules, tips, lessons and questions in a project's history, and proposes them."""

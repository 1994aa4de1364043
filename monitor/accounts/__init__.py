"""Projects, users, tokens and the audit log."""

"""Backups hold rows and no schema, so one restores under any Postgres and any later release."""

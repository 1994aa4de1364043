"""Running a server: status, metrics, retention, deletion and backups."""

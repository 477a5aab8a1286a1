"""The audit log's page, and undoing a session."""

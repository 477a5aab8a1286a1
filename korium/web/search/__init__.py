"""The Search and Answer pages."""

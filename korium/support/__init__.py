"""The Django admin, for support staff."""

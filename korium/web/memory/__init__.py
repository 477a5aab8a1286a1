"""One memory's page, with the forms that act on it."""

"""Creating and changing organizations and their workspaces."""

"""The Connect an agent page, and the client hooks that it hands out."""

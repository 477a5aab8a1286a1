"""The hook that coding agents run on a person's machine: its script, its download, and the chats that it posts."""

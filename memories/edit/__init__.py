"""Editing, appending to and copying a memory, and the list of all actions on one."""

"""Roles in a workspace, and invitations to them."""

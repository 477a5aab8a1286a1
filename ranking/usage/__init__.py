"""Whether memory helps: feedback on searches, and the Usage page."""

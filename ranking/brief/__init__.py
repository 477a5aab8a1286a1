"""Memory as plain text for an agent: the brief at the start of its work, and a recall for one question."""

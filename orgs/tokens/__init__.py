"""Personal and agent tokens, and the page on which a person manages their own."""

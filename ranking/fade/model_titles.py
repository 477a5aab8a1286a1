"""What people read in place of the names that the setting stores."""

MODEL_TITLES = {
    "fade": "Memories Fade",
    "half_life": "Half-life",
    "trust": "Trust",
    "recency": "Recency",
    "forgetting": "Forgetting curve",
}

"""Search: retrieval, fusion, scoring, and the record of each search."""

"""The word index and the meaning index: derived data, changed with each memory and rebuilt when outdated."""

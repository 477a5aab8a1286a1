"""The format of an index's entries. An index of an older one is rebuilt in the background."""

# Raise it with any change to terms, pieces, passages or series. Release 0.1.0 built format 0.
FORMAT = 2

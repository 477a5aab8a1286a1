"""One reader for each format. Each turns a file into rows, relations, refusals and notices."""

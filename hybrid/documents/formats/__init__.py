"""One module a format: from a file's bytes to Extracts. Libraries do the parsing, and nothing here imports Numba."""

"""Measures search quality against relevance judgments."""

"""Walks a folder, extracts text and cuts it into passages."""

"""Carries what changed on disk into both sides of the index."""

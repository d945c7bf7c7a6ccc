"""Turns what the user typed into terms."""

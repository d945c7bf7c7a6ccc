"""Explains hits."""

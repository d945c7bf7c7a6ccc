"""The one pipeline over a snapshot: both sides, then fusion."""

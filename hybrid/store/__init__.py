"""The index on disk: segment files, the catalog that commits them, and snapshots for readers."""

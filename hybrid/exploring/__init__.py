"""What a collection holds: its facets, its vocabulary, and its documents in full."""

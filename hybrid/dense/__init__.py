"""The embedding model, its vectors and the search over them; and the reranking model."""

"""The one analyzer, used for documents, queries and highlights alike."""

"""Taking text in: transcripts, documents, stated facts and indexing."""

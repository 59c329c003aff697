"""Text handling: decoding, search terms, chunking, redaction and formatting."""

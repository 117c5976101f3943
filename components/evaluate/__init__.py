"""The Data, Scores, Segments, Compare and RAG pages."""

"""Metrics of retrieval, and of answers that rest on what was retrieved."""

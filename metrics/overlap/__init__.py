"""Metrics that count shared words and characters."""

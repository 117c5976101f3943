"""Metrics that run a language model, and fetching and loading models."""

"""Uploads and pastes, and how they are read."""

"""A user's own numbers: uploaded columns, and functions."""

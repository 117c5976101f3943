"""Checks of short answers, labels, numbers, patterns and JSON."""

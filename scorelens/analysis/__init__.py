"""Intervals, paired tests, agreement and correlation."""

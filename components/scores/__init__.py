"""Scores wherever they are shown: choosing metrics, progress, breakdowns and exports."""

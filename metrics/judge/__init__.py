"""A language model as a rater, and the rubric that it shares with people."""

"""Rating studies: their design, raters, assignment, cards and results."""

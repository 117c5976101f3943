"""What every metric is made of: the Dataset, a declaration, a scorer and an explanation."""

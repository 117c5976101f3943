"""The Outputs page: reading outputs, reviewing them, and counting their labels."""

"""What the Playground and Learn are made of: scenarios, lessons, the quiz and examples."""

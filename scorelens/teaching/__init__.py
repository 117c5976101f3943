"""What the Playground and Learn are made of: scenes, changes, lessons, the quiz and examples."""

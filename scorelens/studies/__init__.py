"""What a rating study is, and what its ratings show. workspace/ stores and runs it."""

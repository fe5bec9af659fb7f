"""What was decided about each test row, and why."""

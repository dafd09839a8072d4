"""What is trending, worked out with no I/O. docs/trends.md states the method."""

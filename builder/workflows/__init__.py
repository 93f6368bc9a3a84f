"""What the commands do. Each workflow reads as a list of its steps."""

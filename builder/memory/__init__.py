"""What to build with: how much memory, how many jobs, and what to do when it runs out."""

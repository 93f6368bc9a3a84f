"""Takes a plan through its next two stages: resolved, and then prepared."""

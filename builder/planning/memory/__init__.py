"""Works out how much memory a build needs, and how many compiles fit in it."""

"""A jar offers Android's Java API on a Linux JVM, and carries its own native libraries."""

"""The jar: Android's Java API on a Linux JVM, with its native libraries inside."""

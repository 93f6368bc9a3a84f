"""Every other folder needs these: errors, units, digests, locks, safe writes and progress."""

"""What every other folder needs: errors, units, digests, locks, safe writes and progress."""

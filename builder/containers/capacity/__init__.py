"""What the engine has free, and the queue of builds that wait for it."""

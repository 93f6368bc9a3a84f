"""One folder for each kind of artifact, and the steps that all kinds share."""

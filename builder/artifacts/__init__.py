"""Each kind of artifact has a folder here. The loose files are the steps that all kinds share."""

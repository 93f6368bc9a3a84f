"""The commands: flags in, tables out. Each has a module here, named after it."""

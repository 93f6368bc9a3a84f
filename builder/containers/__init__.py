"""The container engine, its images, and the room that it has for a build."""

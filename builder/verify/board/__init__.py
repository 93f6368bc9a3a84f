"""Reaches the user's own Linux board over SSH, to ask what it is and to run models on it."""

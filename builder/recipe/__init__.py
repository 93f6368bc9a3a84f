"""Turns the bytes of a recipe's YAML file into validated, frozen values."""

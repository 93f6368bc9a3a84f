"""The kinds of artifact, by their key in a recipe."""

from builder.artifacts.wheel import WHEEL

KINDS = {"wheel": WHEEL}

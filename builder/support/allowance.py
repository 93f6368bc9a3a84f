"""Bounds the work that a reader spends on bytes from outside.

A file's size is no such bound: it may be compressed, or point many times at one part of itself.
"""

from dataclasses import dataclass

from builder.support.errors import InputError


@dataclass
class Allowance:
    """This much of something may still be spent. The message and the remedy explain a refusal."""

    left: int
    message: str
    remedy: str

    def spend(self, amount: int = 1) -> None:
        # A damaged header may state a negative size, which must not earn anything back.
        self.left -= max(amount, 0)
        if self.left < 0:
            raise InputError(self.message, self.remedy)

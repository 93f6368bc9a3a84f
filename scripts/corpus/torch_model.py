"""Describes a PyTorch model of the corpus."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

Inputs = dict[str, torch.Tensor]


@dataclass(frozen=True)
class TorchModel:
    name: str
    build: Callable[[], torch.nn.Module]
    draw_inputs: Callable[[], Inputs]
    """Each call draws new values for the arguments of `forward`."""
    forms: tuple[str, ...] = ("float",)
    needs_test_data: bool = False
    """The reference runtime cannot run such a model, so PyTorch's answer is kept beside it."""


def floats(*shape: int) -> torch.Tensor:
    """These cover the range that a proof draws from, so calibration suits a proof's inputs."""
    return torch.empty(shape).uniform_(-1, 1)


def indexes(*shape: int, below: int) -> torch.Tensor:
    return torch.randint(below, shape, dtype=torch.int32)

"""Explains the ops that a vendor's compiler leaves in a model.

Such an op holds a program for an accelerator. It has no sources that a recipe could name.
"""

from dataclasses import dataclass
from pathlib import Path

from builder.models.summary import OpUse
from builder.support.errors import InputError


@dataclass(frozen=True)
class _Accelerator:
    name: str
    delegate: str | None
    """This is the library that `load_delegate` takes, if the vendor offers one."""


_ACCELERATOR_BY_OP = {
    "edgetpu-custom-op": _Accelerator("a Coral Edge TPU", "libedgetpu.so.1"),
    "edgetpu-custom-op-2": _Accelerator("the TPU of a Google Tensor chip", None),
    "ethos-u": _Accelerator("an Arm Ethos-U NPU", "libethosu_delegate.so"),
    "NeutronGraph": _Accelerator("an NXP Neutron NPU", "libneutron_delegate.so"),
    "vsi-npu": _Accelerator("a VeriSilicon NPU", "libvx_delegate.so"),
    "DISPATCH_OP": _Accelerator("an NPU, by LiteRT", None),
}


def needs_vendor_delegate(model: Path, op: OpUse) -> InputError | None:
    """Return the problem with an op that was compiled for an accelerator, or None for any other."""
    accelerator = _ACCELERATOR_BY_OP.get(op.name) if op.custom else None
    if accelerator is None:
        return None
    if accelerator.delegate:
        to_accelerate = (
            "A wheel that is built for that can run this one too, on the device, with "
            f'experimental_delegates=[load_delegate("{accelerator.delegate}")].'
        )
    else:
        to_accelerate = "This one runs only on the vendor's own runtime."
    return InputError(
        f"{model} was compiled for {accelerator.name}: "
        f"its op {op.name!r} needs the vendor's delegate.",
        f"Build for the model that it was compiled from, which runs on the CPU. {to_accelerate}",
    )

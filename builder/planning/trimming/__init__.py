"""Selection below the op: what is left out of each kernel, and out of XNNPACK."""

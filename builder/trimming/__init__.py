"""Selection below the op: what the slim workspace leaves out of each kernel and of XNNPACK."""

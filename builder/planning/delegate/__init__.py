"""Says what our XNNPACK delegate can do. trimming/delegation.py chooses from that."""

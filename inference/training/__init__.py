"""What training either network has in common: schedule, optimiser, checkpoints."""

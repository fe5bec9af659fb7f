"""What every layer shares: checks, kernels, neighbour search, the stage cache and progress."""

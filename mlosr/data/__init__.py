"""Data sets: where they come from, how they are read, split and turned into numbers."""

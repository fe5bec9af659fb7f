"""Choosing parameters from the training rows alone."""

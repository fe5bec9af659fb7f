"""The two papers' experiments, on any data and any methods."""

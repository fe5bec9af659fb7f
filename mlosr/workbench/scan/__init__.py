"""The Scan page: a batch for which nobody holds the answers."""

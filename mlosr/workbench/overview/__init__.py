"""The Overview page: the problem in a picture, and where to start."""

"""A method over a range of settings."""

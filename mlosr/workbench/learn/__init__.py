"""The Learn page: short lessons."""

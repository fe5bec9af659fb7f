"""The Inspect page: why one row was flagged or missed."""

"""A scan of files, from the inputs to the report."""

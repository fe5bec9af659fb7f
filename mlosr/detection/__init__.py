"""Finding the rows that have an unknown label: one row at a time, or a whole batch at once."""

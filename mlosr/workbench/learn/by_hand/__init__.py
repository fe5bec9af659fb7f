"""SLAN on six rows: its numbers, the board of matrices that shows them, and the words for each step."""

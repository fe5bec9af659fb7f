"""SLAN: multi-label open-set recognition by sub-labelling (Wang, Hang and Zhang, NeurIPS 2024)."""

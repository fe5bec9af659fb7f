"""Multi-label open-set recognition and label-specific metric learning."""

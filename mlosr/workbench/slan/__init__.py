"""The SLAN page: residuals against their thresholds, and the vote."""

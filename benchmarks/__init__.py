"""The scripts behind the manual's measured figures."""

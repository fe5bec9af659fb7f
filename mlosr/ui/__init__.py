"""Widgets and state: the only package that imports streamlit."""

"""What is drawn in the browser, because it must follow the hand: scripts, and the data that they are given.

A script is a plain JavaScript module. One that is mounted exports a function of `{root, data, send}`, which
is called again whenever the data changes.
"""

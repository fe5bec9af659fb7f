"""Interactive charts that the browser draws: their JavaScript, and the data that it is given.

A script is a plain JavaScript module. One that is mounted exports a function of `{root, data, send}`, which
is called again whenever the data changes.
"""

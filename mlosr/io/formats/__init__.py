"""From a file's bytes to a `Table`, with a module for each format. `readers` picks among them."""

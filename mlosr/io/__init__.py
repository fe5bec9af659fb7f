"""One reader a format. Each turns a file's bytes into a `Table`, whose labels are chosen afterwards."""

"""Files in and out: `formats` makes a `Table`, `inference` interprets it, and `writing` saves it again."""

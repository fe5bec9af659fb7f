"""Files in and out. A module for each format makes a `Table`; its labels, roles and features come next."""

"""Settings, and the runs that pages, links and the command line all go through."""

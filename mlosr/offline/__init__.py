"""An experiment, or the lessons, as one HTML file that needs neither a server nor a network."""

"""An experiment in the forms that leave the app: tables and a script."""

"""The Compare page: our figures beside the papers'."""

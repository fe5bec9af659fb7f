"""What follows a scan: decisions on its groups, the known labels of the batch, and rows that are alike."""

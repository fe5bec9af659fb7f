"""The Detect page: every detector on one split."""

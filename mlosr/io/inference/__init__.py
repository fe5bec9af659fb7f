"""What a file leaves unsaid: where its table and header are, its columns' roles, and its labels."""

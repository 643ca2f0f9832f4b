"""What is stored about part types, results and lots."""

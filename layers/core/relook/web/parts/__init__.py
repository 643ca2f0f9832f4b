"""The API and the pages for parts: part types, lots and results."""

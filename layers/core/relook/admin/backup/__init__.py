"""A whole installation as one file: for a backup, or to move between a folder and AWS. See docs/guide/back-up.md."""

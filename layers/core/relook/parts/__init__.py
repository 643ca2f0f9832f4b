"""Part types, the results that stations report, and lots."""

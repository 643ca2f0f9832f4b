"""Assets: things that are photographed again and again, and are expected not to change.

`rules` is where a check meets them. A confirmed change opens a finding and gives the view its next baseline.
"""

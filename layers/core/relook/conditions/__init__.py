"""Condition reports: two sets of photos, taken before and after, are paired, compared and written up."""

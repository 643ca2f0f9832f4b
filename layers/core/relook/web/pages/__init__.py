"""The pages. Each shows what the API gives, so a program can do all that a person can."""

from relook.platform.paging import Window

GLANCE = Window(limit=20)  # enough to say "20+" without counting a long list

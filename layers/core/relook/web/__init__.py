"""The HTTP API and the pages.

Each use has a package with `api` (JSON under /api), `pages` (HTML) and `shapes` (what both answer with).
A route parses its request, calls one operation of the use's own package, and shapes the answer. Pages only read, and
their scripts write through the API, so a program can do all that a person can.
"""

"""A check takes one photo through the stages to an outcome. Start with `routes`, then `rules`.

Nothing here knows about assets, jobs or parts: each use plugs in through `rules.CheckRules`.
"""

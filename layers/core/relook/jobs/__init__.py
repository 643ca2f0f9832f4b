"""Jobs: a plan of steps, each proved by a photo in which the work changed and nothing else did.

`rules` is where a check meets them, and `gate` says when the next step opens.
"""

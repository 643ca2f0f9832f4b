"""Jobs: repairs that are done step by step. A photo proves each step: the work area changed, and nothing else did.

`steps` starts a job and moves it on. `rules` connects it to the stages of a check, and `gate` decides when the next
step opens. `planner` and `templates` give it a plan, and `licensed` refuses work that needs a professional,
unless `qualification` allows it. `sign_off` ends a job that is for an asset's finding.
"""

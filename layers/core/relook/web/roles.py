"""The lowest role that may call a route, for `openapi_extra`. The API reference reads it from the schema's `x-role`.

These only describe. Each operation checks its caller itself, and tests/web/test_routes.py holds the two together.
"""

ANYONE = {"x-role": "anyone"}
SIGNED_FORM = {"x-role": "signed_form"}  # no key, but the fields of an upload form that the API signed
CAPTURE = {"x-role": "capture"}
REVIEW = {"x-role": "review"}
ADMIN = {"x-role": "admin"}
ADMIN_OF_ALL_SITES = {"x-role": "admin_of_all_sites"}  # an administrator who is not limited to one site

MAILED_LINK = {"x-mailed-link": True}  # the link in the mail about this review opens it too

"""The API and the pages for checks: sending a photo, its result, its trace and its review."""

"""The pages and the API for inspection routes, and the overview of the programme."""

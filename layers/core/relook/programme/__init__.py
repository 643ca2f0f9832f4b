"""The inspection programme: routes, how many inspections were done on time, and reviews that were needless."""

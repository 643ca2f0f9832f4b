"""What is stored about jobs, their templates and their manuals."""

"""The API and the pages for jobs: their steps, questions, templates and manuals."""

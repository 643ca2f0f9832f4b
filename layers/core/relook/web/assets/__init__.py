"""The API and the pages for assets: subjects and views, findings, imports, labels and reports."""

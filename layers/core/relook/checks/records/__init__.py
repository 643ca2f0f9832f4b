"""What is stored about subjects, baselines, checks, reviews and traces."""

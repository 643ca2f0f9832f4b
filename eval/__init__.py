"""The benchmarks behind the published figures, and the recipes of the shipped networks. See README.md here."""

"""The stages. Each does its work, saves it with the check in one write, and returns the branch to take."""

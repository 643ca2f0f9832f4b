"""Whether relook keeps its promises under load and faults, on a local server and on the AWS mock."""

"""`relook doctor`: examining an installation, and saying how to mend what is wrong.

`machine` examines this machine and a data folder, `account` an AWS account, and `stack` a deployed installation.
"""

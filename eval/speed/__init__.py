"""How fast relook is: one comparison, a running server, and the lists of a large installation."""

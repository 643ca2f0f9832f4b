"""How often relook is right, on real photos and beside other methods."""

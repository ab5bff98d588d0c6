"""A claim at fixed sizes as a circuit in its real coordinates and its bits."""

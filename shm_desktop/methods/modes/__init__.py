"""Natural frequencies, damping and shapes, followed through the states."""

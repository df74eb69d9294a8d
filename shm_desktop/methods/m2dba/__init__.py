"""The health index of each state."""

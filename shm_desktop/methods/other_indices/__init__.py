"""The health index beside other indices."""

"""Verdicts on specimens: assessing, deciding, rounds, monitoring and the way back to the lab."""

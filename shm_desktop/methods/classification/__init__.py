"""Fisher and Bayes."""

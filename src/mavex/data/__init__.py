"""Reading and validating a data folder."""

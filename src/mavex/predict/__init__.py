"""`mavex predict`: a table of questions in, a file of answers out."""

"""What callers import: the client, the answer's records, the errors and the limits."""

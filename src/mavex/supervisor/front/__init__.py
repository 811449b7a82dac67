"""What callers reach: it holds each request to the limits, and passes it on to Triton.

Triton has no limit of its own. It would receive and copy 2 GiB a message, from any number of callers at once.
"""

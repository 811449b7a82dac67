"""A release after it is registered: going live, rolling back, being described and being removed."""

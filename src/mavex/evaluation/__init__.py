"""How good a release is: metrics, reports, drift and the gates' statistics."""

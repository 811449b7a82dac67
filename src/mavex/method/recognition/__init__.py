"""Which item of the catalogue a photo shows."""

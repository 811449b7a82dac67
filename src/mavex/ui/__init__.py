"""The local page of `mavex ui`."""

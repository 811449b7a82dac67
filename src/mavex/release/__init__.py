"""A release: its manifest and formats, the copies that servers read, and the record of which one is live."""

"""The index of a catalogue: its items, their reference photos and their documents."""

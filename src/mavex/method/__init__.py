"""MAVEx itself. `stages.py` takes a question through it, and the folders hold each stage's parts."""

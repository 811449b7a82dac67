"""Each command's arguments. These modules import nothing slow, so that `--help` is instant."""

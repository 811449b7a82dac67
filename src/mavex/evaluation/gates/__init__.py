"""What a release must pass before it goes live. A gate only gives a verdict; the reconciler acts on it."""

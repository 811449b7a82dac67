"""How the components connect, and how to run them here."""

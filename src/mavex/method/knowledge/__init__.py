"""Knowledge sources and their versioned indexes."""

"""Generated benchmark inputs and their cache on disk."""

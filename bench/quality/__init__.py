"""Solution quality on published instances."""

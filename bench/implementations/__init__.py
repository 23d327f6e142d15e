"""centrik and its peers, each wrapped as a function that prepares a timed task."""

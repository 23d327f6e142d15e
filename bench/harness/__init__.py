"""Worker processes, timing, and the Markdown report."""

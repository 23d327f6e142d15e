"""One module for each table of the report. Every module in this package is loaded.

A module's docstring is its table's heading and notes. Its `create_benchmarks(inputs)` yields one
`Benchmark` for each row, usually a `Comparison` of `Implementation`s. Import a tool inside its
`prepare` function, which runs in that tool's process.
"""

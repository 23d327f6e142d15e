"""Conversion of arrays, tensors and data frames to what the library reads."""

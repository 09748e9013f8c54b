"""Slow, plain versions of the definitions, and random inputs, for tests to compare against."""

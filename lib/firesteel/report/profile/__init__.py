"""The exhibits of a profile."""

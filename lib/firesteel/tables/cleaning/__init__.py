"""Filling gaps, flagging outliers and keeping one row of each key."""

"""Summaries of rows that merge. Tasks import these, so they leave out the slow scipy.stats."""

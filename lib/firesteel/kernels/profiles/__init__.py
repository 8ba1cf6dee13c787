"""The passes of a profile: code the rows, tally each column, then count and relate."""

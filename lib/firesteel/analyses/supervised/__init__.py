"""What `classify` and `regress` share: parts, tuning, and checks on the columns."""

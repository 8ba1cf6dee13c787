"""The parts of the `graph` analysis."""

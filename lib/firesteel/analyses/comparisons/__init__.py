"""The parts of `compare`: choosing a test, and the evidence for numbers and for categories."""

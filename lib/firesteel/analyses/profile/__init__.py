"""The parts of `describe`, from choosing columns to wording the findings."""

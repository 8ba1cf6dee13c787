"""The stages of finding the same entity under different spellings."""

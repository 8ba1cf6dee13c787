"""Inputs and outputs that are no plain files: tables, databases, data sources and web APIs."""

"""Gradient boosting on the histograms of binned rows."""

"""Clustering a table: choosing k, measuring the clusters and describing them."""

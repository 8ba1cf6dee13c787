"""Kernels on blocks of edges, and on shards of whole neighbourhoods."""

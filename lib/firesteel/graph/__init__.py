"""Graph metrics, on the native engine or on GraphFrames. docs/graphs.md has the rules."""

from firesteel.graph.bridges import betweenness
from firesteel.graph.census import Counts, counts, density
from firesteel.graph.cohesion import community_profile, modularity
from firesteel.graph.communities import louvain
from firesteel.graph.connectivity import components
from firesteel.graph.cores import k_cores
from firesteel.graph.degree import DegreeDistribution, degree_distribution, degrees
from firesteel.graph.diameter import Diameter, effective_diameter
from firesteel.graph.labels import predict_labels
from firesteel.graph.motifs import frame
from firesteel.graph.outcome import Convergence, convergence
from firesteel.graph.paths import hops, shortest_paths
from firesteel.graph.prepared import Graph
from firesteel.graph.programs import run_program
from firesteel.graph.propagation import label_propagation
from firesteel.graph.ranks import pagerank
from firesteel.graph.strong import strong_components
from firesteel.graph.triads import Clustering, clustering, triangles
from firesteel.kernels.graphs.programs import VertexProgram

__all__ = [
    "Clustering",
    "Convergence",
    "Counts",
    "DegreeDistribution",
    "Diameter",
    "Graph",
    "VertexProgram",
    "betweenness",
    "clustering",
    "community_profile",
    "components",
    "convergence",
    "counts",
    "degree_distribution",
    "degrees",
    "density",
    "effective_diameter",
    "frame",
    "hops",
    "k_cores",
    "label_propagation",
    "louvain",
    "modularity",
    "pagerank",
    "predict_labels",
    "run_program",
    "shortest_paths",
    "strong_components",
    "triangles",
]

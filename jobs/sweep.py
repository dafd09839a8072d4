"""Deletes the files that nothing uses."""

from graph.store import Graph
from media.store import MediaStore


def sweep(graph: Graph, files: MediaStore, at: int) -> str:
    raise NotImplementedError

"""All of one's data, as a zip."""

from app.feed.views import Views
from graph.store import Graph
from media.store import MediaStore


class Export:
    def __init__(self, graph: Graph, files: MediaStore, views: Views) -> None:
        self._graph = graph

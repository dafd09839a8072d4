"""Uploading and serving images and videos."""

from app.feed.views import Views
from core.clock import Clock
from graph.store import Graph
from media.store import MediaStore


class Uploads:
    def __init__(self, graph: Graph, files: MediaStore, views: Views, clock: Clock) -> None:
        self._graph = graph

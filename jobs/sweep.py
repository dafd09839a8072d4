"""Deletes the files that nothing uses."""

from graph.store import Graph
from media.store import MediaStore

BATCH = 100


def sweep(graph: Graph, files: MediaStore, at: int) -> str:
    """A record goes only after its files, so a run that is cut short leaves the rest to the next."""
    total = 0
    while doomed := graph.media.condemn(at, BATCH):
        files.delete(name for media in doomed for name in (media.file, media.preview))
        graph.media.forget([media.id for media in doomed])
        total += len(doomed)
    return f"deleted {total:,} uploads"

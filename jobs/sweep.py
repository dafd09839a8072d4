"""Deletes the files that nothing uses."""

from graph.store import Graph
from media.store import MediaStore

BATCH = 100


def sweep(graph: Graph, files: MediaStore, at: int) -> str:
    """Delete unused uploads.

    A record goes only after its files, so a run that is cut short leaves the rest to the next.
    """
    total = 0
    while to_delete := graph.media.mark_for_deletion(at, BATCH):
        files.delete(name for media in to_delete for name in (media.file, media.preview))
        graph.media.forget([media.id for media in to_delete])
        total += len(to_delete)
    return f"deleted {total:,} uploads"

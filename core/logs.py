"""One JSON object per line on standard error. Callers add to it with `extra={"fields": {...}}`."""

import json
import logging
from contextvars import ContextVar

from core.clock import to_iso

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# These report every retry and tick of their own; Wrenfeed logs a store's loss and return once instead.
_CHATTY = {"neo4j": "CRITICAL"} | dict.fromkeys(
    ("apscheduler", "opensearch", "elastic_transport", "websockets"), "ERROR"
)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": to_iso(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for name, quiet in _CHATTY.items():
        logging.getLogger(name).setLevel(quiet)

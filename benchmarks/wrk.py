"""Load from wrk, each request with the next of a list of tokens."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

CONNECTIONS = 16

_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for token in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format(nil, nil, {Authorization = "Bearer " .. token})
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("[%f, %f, %d]", 1e6 * summary.requests / summary.duration, latency:percentile(99) / 1e3,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


class Load(NamedTuple):
    rate: float
    p99_ms: float


def drive(url: str, tokens: Sequence[str], seconds: int, scratch: Path) -> Load:
    script, token_file = scratch / "load.lua", scratch / "tokens"
    script.write_text(_SCRIPT)
    token_file.write_text("\n".join(tokens))
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", str(script), url, "--", str(token_file)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rate, p99_ms, errors = json.loads(output.splitlines()[-1])
    if errors:
        raise RuntimeError(f"{errors} requests to {url} failed, so the run measures nothing.")
    return Load(rate, p99_ms)

"""What an instance costs while no one uses it."""

import time
from statistics import median

from app.local.console import say
from benchmarks.figures import ROUNDS, Figure
from benchmarks.instance import Instance
from benchmarks.running import APPLICATION, cpu_seconds
from benchmarks.writing import CONSUMERS

# Longer than the slowest of the processes' regular tasks takes to come round.
MIN_SECONDS = 20


def run(instance: Instance) -> list[Figure]:
    say("Timing an idle instance")
    instance.wait_for_outbox(*CONSUMERS)
    up, seconds = instance.up, max(instance.seconds, MIN_SECONDS)
    pids = {name: up.pid_of(name) for name in (*APPLICATION, "neo4j", "valkey", "search")} | {"all": up.process.pid}

    def shares() -> dict[str, float]:
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        time.sleep(seconds)
        return {name: (cpu_seconds(pid) - before[name]) / seconds for name, pid in pids.items()}

    rounds = [shares() for _ in range(1 + ROUNDS)][1:]
    totals = [one.pop("all") for one in rounds]
    each = ", ".join(f"{name} {median(one[name] for one in rounds):.1%}" for name in rounds[0])
    measured = f"{median(totals):.1%} ({min(totals):.1%} to {max(totals):.1%})"
    return [Figure("An idle instance's share of a core, stores included", measured, each)]

"""Times rivals against each other in one run."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping

ROUNDS = 9
TURN_SECONDS = 0.02
SETTLE_SECONDS = 0.01  # for the last rival's idle threads to stop spinning

Job = Callable[[], object]


def race(rivals: Mapping[str, Job]) -> dict[str, float]:
    """Gives each rival's median seconds a call. They take turns, so that a change in load meets them all."""
    medians: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(ROUNDS):
        for name, job in rivals.items():
            time.sleep(SETTLE_SECONDS)
            medians[name].append(_take_turn(job))
    return {name: statistics.median(turns) for name, turns in medians.items()}


def race_first_calls(pairs: Iterable[tuple[Job, Job]]) -> tuple[float, float]:
    """Seconds for a warm call of one job and the first of another, in the pair of the median ratio."""
    times = []
    for warm, cold in pairs:
        warm()
        times.append((_time(warm), _time(cold)))
    return sorted(times, key=lambda pair: pair[1] / pair[0])[len(times) // 2]


def _take_turn(job: Job) -> float:
    """The first call wakes threads and fills caches. It counts only if it outlasts the whole turn."""
    first = _time(job)
    if first > TURN_SECONDS:
        return first
    end = time.perf_counter() + TURN_SECONDS
    calls = [_time(job)]
    while time.perf_counter() < end:
        calls.append(_time(job))
    return statistics.median(calls)


def _time(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start

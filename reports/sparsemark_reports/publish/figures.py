"""Ratios of a run's cases. A case without a time gives None, so that a gap cannot pass for a result."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..results import BACKENDS, Case, Problem, Run
from ..study import Spread
from .work import TENFOLD, Work

Ratios = dict[str, float | None]
"""By matrix."""


def spread(ratios: Ratios) -> Spread | None:
    known = [value for value in ratios.values() if value]
    return Spread.of(known) if known else None


def _quotient(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


@dataclass(frozen=True)
class Loss:
    """A peer's speed-ups over each backend, in a family of cases in which it beats one at least once."""

    family: str
    peer: str
    speed_ups: dict[str, Spread | None]
    worst_matrix: str


class Figures:
    """What the page says of one run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._timed = {case.key: case for case in run.cases if case.time}

    def _get(self, problem: Problem, impl: str, field: Callable[[Case], float | None]) -> float | None:
        case = self._timed.get((problem, impl))
        return field(case) if case else None

    def _time(self, problem: Problem, impl: str) -> float | None:
        return self._get(problem, impl, lambda case: case.time)

    def _each(self, work: Work, impl: str, field: Callable[[Case], float | None]) -> Ratios:
        return {problem.matrix: self._get(problem, impl, field) for problem in work.problems}

    def _time_over(self, work: Work, above: str, below: str) -> Ratios:
        return {each.matrix: _quotient(self._time(each, above), self._time(each, below)) for each in work.problems}

    def _growth(self, work: Work, backend: str, field: Callable[[Case], float | None]) -> Ratios:
        before = self._each(work.on(*TENFOLD), backend, field)
        after = self._each(work.on(*TENFOLD.values()), backend, field)
        return {tenfold: _quotient(after[tenfold], before[matrix]) for matrix, tenfold in TENFOLD.items()}

    def times(self, work: Work, impl: str) -> Ratios:
        return self._each(work, impl, lambda case: case.time)

    def over_floor(self, work: Work) -> Ratios:
        return self._each(work, "cuda", lambda case: case.over_floor)

    def scratch_over_operands(self, work: Work) -> Ratios:
        return self._each(work, "cuda", lambda case: _quotient(case.scratch_bytes, case.operand_bytes))

    def speed_up(self, work: Work, backend: str = "cuda") -> Ratios:
        return self._time_over(work, work.peer, backend)

    def vulkan_over_cuda(self, work: Work) -> Ratios:
        return self._time_over(work, "vulkan", "cuda")

    def time_growth(self, work: Work, backend: str) -> Ratios:
        return self._growth(work, backend, lambda case: case.time)

    def memory_growth(self, work: Work, backend: str) -> Ratios:
        return self._growth(work, backend, lambda case: case.scratch_bytes)

    def losses(self) -> list[Loss]:
        """Over every case of the run, the greatest first."""
        families: dict[tuple[str, str], dict[str, Ratios]] = defaultdict(lambda: {name: {} for name in BACKENDS})
        for (problem, impl), case in self._timed.items():
            for backend in BACKENDS if impl not in BACKENDS else ():
                ratio = _quotient(self._time(problem, backend), case.time)
                families[" ".join(problem[1:]), impl][backend][problem.matrix] = ratio
        found = []
        for (family, peer), by_backend in sorted(families.items()):
            worst, matrix = max((ratio or 0, name) for ratios in by_backend.values() for name, ratio in ratios.items())
            if worst > 1:
                speed_ups = {backend: spread(ratios) for backend, ratios in by_backend.items()}
                found.append((worst, Loss(family, peer, speed_ups, matrix)))
        return [loss for _, loss in sorted(found, key=lambda entry: -entry[0])]

    def failures(self) -> dict[tuple[str, str, str], list[str]]:
        """The operations that failed, by matrix, implementation and reason."""
        failed = defaultdict(list)
        for case in self.run.cases:
            if case.status == "fail":
                failed[case.problem.matrix, case.impl, case.reason].append(" ".join(case.problem[1:]))
        return failed

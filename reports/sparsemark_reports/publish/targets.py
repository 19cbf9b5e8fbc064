"""The project's targets and goals, each judged against a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ..results import BACKENDS
from . import work
from .figures import Figures, Ratios, spread
from .work import Work

Measured = list[tuple[str, Ratios]]
"""Each operation's title and ratios."""


@dataclass(frozen=True)
class Target:
    """A bound on every case, or with `of_means` on each operation's geometric mean."""

    title: str
    measured: Measured
    bound: float
    at_most: bool
    of_means: bool = False

    def _judged(self) -> list[tuple[float, str]]:
        if self.of_means:
            return [(found.mean, title) for title, ratios in self.measured if (found := spread(ratios))]
        return [
            (ratio, f"{title}, {matrix}" if len(self.measured) > 1 else matrix)
            for title, ratios in self.measured
            for matrix, ratio in ratios.items()
            if ratio is not None
        ]

    @property
    def worst(self) -> tuple[float, str] | None:
        """The figure that decides, and where it is from if there was a choice."""
        judged = self._judged()
        if not judged:
            return None
        figure, place = max(judged) if self.at_most else min(judged)
        return figure, place if len(judged) > 1 else ""

    @property
    def verdict(self) -> str:
        if self.worst is None:
            return "not measured"
        if self.worst[0] > self.bound if self.at_most else self.worst[0] < self.bound:
            return "missed"
        return "incomplete" if any(None in ratios.values() for _, ratios in self.measured) else "met"


_each_at_most = partial(Target, at_most=True)
_each_at_least = partial(Target, at_most=False)
_mean_at_most = partial(Target, at_most=True, of_means=True)
_mean_at_least = partial(Target, at_most=False, of_means=True)


def _of(ratios: Callable[[Work], Ratios], *works: Work) -> Measured:
    return [(each.title, ratios(each)) for each in works]


def _on_both(ratios: Callable[[Work, str], Ratios], works: Sequence[Work]) -> Measured:
    return [(f"{each.title}, {backend}", ratios(each, backend)) for each in works for backend in BACKENDS]


_ANALYSES, _REFACTORING, _SOLVES, _MANY_SOLVES, _ = zip(*(each.steps for each in work.FACTORISATIONS), strict=True)
_MULTIGRID_ON_GRIDS, _MULTIGRID_ON_MESHES = work.MULTIGRID.on(*work.GRIDS[:2]), work.MULTIGRID.on(*work.DEFINITE_MESHES)
_MATRIX_UNITS = ("gen:tet:50", "gen:tet:80", "gen:elasticity:55")
"""The systems that take over 10^11 flops."""


def _of_solvers(run: Figures) -> list[Target]:
    faster, vulkan, multigrid = (
        partial(_of, how) for how in (run.speed_up, run.vulkan_over_cuda, run.multigrid_speed_up)
    )
    smaller = [each.on(*(name for name in each.matrices if name not in _MATRIX_UNITS)) for each in _REFACTORING]
    largest = work.CHOLESKY.refactoring.on(*_MATRIX_UNITS)
    return [
        _mean_at_least("Refactorisation, speed-up", faster(*_REFACTORING), 1),
        _each_at_least("Refactorisation, speed-up", faster(*_REFACTORING), 0.6),
        _mean_at_least("Direct solves, 1 and 16, speed-up", faster(*_SOLVES, *_MANY_SOLVES), 1),
        _mean_at_least("Direct analysis, speed-up", faster(*_ANALYSES), 1),
        _mean_at_most("The factors' entries over cuDSS's", _of(run.entries_over_cudss, *_REFACTORING), 1.15),
        _each_at_least("Batches, speed-up", faster(work.BATCH), 1),
        _each_at_most("Peak memory over the factors' values", _of(run.memory_over_factors, *_REFACTORING), 2),
        _mean_at_most("Vulkan over CUDA: refactorisation under 10¹¹ flops", vulkan(*smaller), 1.25),
        _mean_at_most("Vulkan over CUDA: larger refactorisations", vulkan(largest), 2),
        _mean_at_most("Vulkan over CUDA: direct solves", vulkan(*_SOLVES, *_MANY_SOLVES), 1.25),
        _each_at_least("Multigrid on the grids, speed-up", multigrid(_MULTIGRID_ON_GRIDS), 2),
        _mean_at_least("Multigrid on the meshes, speed-up", multigrid(_MULTIGRID_ON_MESHES), 2),
        _mean_at_most("Vulkan over CUDA: multigrid", vulkan(work.MULTIGRID), 1.25),
    ]


def _of_products(run: Figures) -> list[Target]:
    floor, faster, vulkan = (partial(_of, how) for how in (run.over_floor, run.speed_up, run.vulkan_over_cuda))
    planned = [(work.SPGEMM.title, run.over_time_of(work.SPGEMM, work.PLANNED_SPGEMM))]
    return [
        _mean_at_least("SpGEMM, speed-up", faster(work.SPGEMM), 3),
        _each_at_least("SpGEMM, speed-up", faster(work.SPGEMM, work.SMALL_SPGEMM), 1),
        _mean_at_least("SpGEMM, one-shot over planned", planned, 2),
        _mean_at_least("SpMM and SDDMM on `meshes`, speed-up", faster(*work.DENSE_PRODUCTS), 1.2),
        _mean_at_least("SpMM and SDDMM on `large`, speed-up", faster(*work.LARGE_DENSE_PRODUCTS), 1.2),
        _mean_at_most("Assembly, over the floor", floor(work.STREAMING[0]), 1.5),
        _mean_at_most("Scaling and vectors, over the floor", floor(*work.STREAMING[1:]), 1.5),
        _mean_at_most(
            "Vulkan over CUDA: products", vulkan(work.SPGEMM, work.PLANNED_SPGEMM, *work.DENSE_PRODUCTS), 1.25
        ),
    ]


def targets(run: Figures) -> list[Target]:
    floor, faster, vulkan = (partial(_of, how) for how in (run.over_floor, run.speed_up, run.vulkan_over_cuda))
    small = [each.on(work.SMALL) for each in work.ONE_SHOT if each.op in ("add", "sub")]
    scaled = (work.ADD, work.SOLVE)
    portable = partial(_on_both, run.portable_over_polling)
    return [
        *_of_solvers(run),
        *_of_products(run),
        _mean_at_least("Triangular solve on `meshes`, speed-up", faster(work.MESH_SOLVE), 2.5),
        _mean_at_least("ILU(0) on `meshes`, speed-up", faster(work.MESH_ILU0), 3),
        _each_at_least("ILU(0) on `meshes`, speed-up", faster(work.MESH_ILU0), 1.5),
        _each_at_most("Portable over polling on `meshes`: analysis", portable([work.MESH_ANALYSIS]), 5),
        _each_at_most("Portable over polling on `meshes`: solve", portable([work.MESH_SOLVE]), 3),
        _each_at_most("Portable over polling on `meshes`: ILU(0)", portable([work.MESH_ILU0]), 3),
        _each_at_most("One-shot CSR merges, over the floor", floor(*work.ONE_SHOT), 2.5),
        _each_at_most("Planned CSR merges, over the floor", floor(*work.PLANNED), 1.5),
        _each_at_most("Sorted COO merges, over the floor", floor(*work.SORTED_COO), 2.5),
        _each_at_most("One-shot merges' scratch, over the operands", _of(run.scratch_over_operands, *work.ONE_SHOT), 1),
        _each_at_least("Add and sub on the 128² grid, speed-up", faster(*small), 1),
        _each_at_least("Canonicalise and transpose, speed-up", faster(work.CANONICALISE, work.TRANSPOSE), 1),
        _mean_at_least("Triangular solve, speed-up", faster(work.SOLVE), 1.5),
        _each_at_least("Triangular solve, speed-up", faster(work.SOLVE), 0.9),
        _mean_at_least("A solve's analysis, speed-up", faster(work.ANALYSIS), 3),
        _mean_at_least("ILU(0) and IC(0), speed-up", faster(work.ILU0, work.IC0), 2),
        _mean_at_least("SpMV, speed-up", faster(work.SPMV), 1.15),
        _each_at_most("Vulkan over CUDA: CSR merges", vulkan(*work.ONE_SHOT, *work.PLANNED), 1.25),
        _each_at_most("Vulkan over CUDA: sorted COO merges", vulkan(*work.SORTED_COO), 1.25),
        _each_at_most("Vulkan over CUDA: sorting, against CUB", vulkan(*work.SORTS), 2),
        _mean_at_most("Vulkan over CUDA: solve, ILU(0), IC(0)", vulkan(work.SOLVE, work.ILU0, work.IC0), 1.3),
        _mean_at_most("Vulkan over CUDA: a solve's analysis", vulkan(work.ANALYSIS), 1.3),
        _each_at_most("Vulkan over CUDA: SpMV, Krylov", vulkan(work.SPMV, *work.KRYLOV), 1.3),
        _each_at_most("Ten times the entries: time", _on_both(run.time_growth, scaled), 12),
        _each_at_most("Ten times the entries: scratch and plan memory", _on_both(run.memory_growth, scaled), 12),
    ]


def goals(run: Figures) -> list[Target]:
    floor, faster, vulkan = (partial(_of, how) for how in (run.over_floor, run.speed_up, run.vulkan_over_cuda))
    return [
        _mean_at_least("Refactorisation, speed-up", faster(*_REFACTORING), 1.5),
        _mean_at_least("Direct solves, 1 and 16, speed-up", faster(*_SOLVES, *_MANY_SOLVES), 2),
        _mean_at_least("Direct analysis, speed-up", faster(*_ANALYSES), 3),
        _each_at_least("Batches, speed-up", faster(work.BATCH), 2),
        _mean_at_least("Multigrid, speed-up", _of(run.multigrid_speed_up, work.MULTIGRID), 4),
        _mean_at_least("SpGEMM, speed-up", faster(work.SPGEMM), 6),
        _mean_at_most("One-shot merges, over the floor", floor(*work.ONE_SHOT, *work.SORTED_COO), 1.3),
        _mean_at_most("Planned merges, over the floor", floor(*work.PLANNED), 1.3),
        *(_mean_at_least(f"{each.title}, speed-up", faster(each), 3) for each in (work.SOLVE, work.ILU0, work.IC0)),
        _mean_at_most("Vulkan over CUDA: every operation above", vulkan(*work.EVERYTHING), 1.1),
    ]

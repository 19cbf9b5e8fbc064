"""The groups of cases that the page has figures for. scripts/sparsemark-baseline runs them."""

from dataclasses import dataclass, replace

from ..results import Problem

TENFOLD = {
    "gen:grid2d:2048": "gen:grid2d:6476",
    "gen:grid3d:160": "gen:grid3d:344",
    "gen:grid3d27:100": "gen:grid3d27:215",
}
GRIDS = tuple(TENFOLD)
LARGE = (*GRIDS, "gen:rmat:20", "gen:mycielski_diag:15")
DEFINITE = ("UTEP/Dubcova1", "HB/bcsstk25", "gen:grid2d:400")
REFACTOR = (
    "Hamm/add20",
    "TAMU_SmartGridCenter/ACTIVSg2000",
    "Hamm/memplus",
    "IPSO/OPF_6000",
    "Grund/bayer10",
    *DEFINITE,
)
SMALL = "gen:grid2d:128"
EXTREMES = {
    SMALL: "5-point grid, 128²",
    "gen:longrow:1000000": "One row of a million entries",
    "gen:emptyrows:1000000": "A million rows, nearly all empty",
    "gen:bidiagonal:1000000": "A chain of a million rows",
    "gen:arrow:200000": "An arrow of 200,000 rows",
}


@dataclass(frozen=True)
class Work:
    """One operation in one phase, on several matrices. `routine` is what `peer` runs for it."""

    title: str
    op: str
    phase: str
    matrices: tuple[str, ...] = LARGE
    format: str = "csr"
    dtype: str = "f64"
    peer: str = "cusparse"
    routine: str = ""

    @property
    def problems(self) -> list[Problem]:
        return [Problem(matrix, self.op, self.format, self.dtype, self.phase) for matrix in self.matrices]

    def on(self, *matrices: str) -> "Work":
        return replace(self, matrices=matrices)


def _merges(title: str, phase: str, form: str) -> list[Work]:
    return [
        Work(title.format(op), op, phase, format=form, routine="csrgeam2" if has_peer and form == "csr" else "")
        for op, has_peer in (("add", True), ("sub", True), ("mul", False), ("div", False))
    ]


ONE_SHOT = _merges("CSR {}, one-shot", "total", "csr")
PLANNED = _merges("CSR {}, planned", "execute", "csr")
SORTED_COO = _merges("Sorted COO {}, one-shot", "total", "coo")
MERGES = [*ONE_SHOT, *PLANNED, *SORTED_COO]
ADD = ONE_SHOT[0]
ADD_F32 = replace(ADD, dtype="f32", peer="wgsl", routine="the WGSL baseline")

CANONICALISE = Work("Canonicalise shuffled COO", "canonicalize", "total", format="coo-shuffled", routine="coosort")
TRANSPOSE = Work("Transpose CSR", "transpose", "total", routine="csr2csc")
SORTS = [Work(f"Sort pairs, {bits}-bit keys", "sort", "total", format="array", dtype=f"u{bits}") for bits in (32, 64)]
SOLVE = Work("Triangular solve", "trsv", "execute", routine="SpSV")
ANALYSIS = Work("A solve's analysis", "trsv", "analyse", routine="SpSV")
ILU0 = Work("ILU(0)", "ilu0", "execute", GRIDS, routine="csrilu02")
IC0 = Work("IC(0)", "ic0", "execute", GRIDS, routine="csric02")
SPMV = Work("SpMV", "spmv", "execute", routine="SpMV")
LU = Work("LU refactorisation", "lu", "execute", REFACTOR, peer="cusolverrf", routine="cusolverRf")
LU_ON_CPU = replace(LU, peer="klu", routine="klu_refactor (CPU)")
CHOLESKY = Work("Cholesky refactorisation", "cholesky", "execute", DEFINITE, peer="cholmod", routine="CHOLMOD (CPU)")
KRYLOV = [
    Work(title, op, "execute", ("gen:grid3d27:64",))
    for title, op in (
        ("CG", "cg"),
        ("CG with Jacobi", "cg_jacobi"),
        ("CG with IC(0)", "cg_ic0"),
        ("BiCGSTAB", "bicgstab"),
        ("BiCGSTAB with ILU(0)", "bicgstab_ilu0"),
        ("GMRES", "gmres"),
        ("GMRES with Jacobi", "gmres_jacobi"),
        ("GMRES with ILU(0)", "gmres_ilu0"),
    )
]

OTHERS = [CANONICALISE, TRANSPOSE, *SORTS, SOLVE, ANALYSIS, ILU0, IC0, SPMV, LU, LU_ON_CPU, CHOLESKY, *KRYLOV]
PLOTTED = [ADD, PLANNED[0], CANONICALISE, TRANSPOSE, SOLVE, ANALYSIS, ILU0, IC0, SPMV, LU]
HEADLINE = [ADD, SOLVE, ILU0, IC0, SPMV, LU]

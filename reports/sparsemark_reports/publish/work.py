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
DEFINITE_MESHES = ("gen:tri:1000", "gen:tet:80", "gen:elasticity:55")
UNSYMMETRIC_MESHES = ("gen:tet_convection:70", "gen:circuit:2000000")
MESHES = (*DEFINITE_MESHES, "gen:tri_aniso:1200", "gen:tet_jump:90", *UNSYMMETRIC_MESHES)
FINITE_ELEMENTS = tuple(name for name in MESHES if "circuit" not in name)
CIRCUITS = ("Hamm/add20", "TAMU_SmartGridCenter/ACTIVSg2000", "Hamm/memplus", "IPSO/OPF_6000", "Grund/bayer10")
STRUCTURES = ("UTEP/Dubcova1", "HB/bcsstk25")
REAL = (*CIRCUITS, *STRUCTURES)
FOR_LU = (*REAL, "gen:tri:316", "gen:tet:31")
FOR_LDLT = ("IPSO/OPF_6000", "gen:kkt:300")
FOR_CHOLESKY = (
    *STRUCTURES,
    "gen:tri:316",
    "gen:tet:31",
    "gen:tri:1000",
    "gen:elasticity:25",
    "gen:tet:50",
    "gen:tet:80",
    "gen:elasticity:55",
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
    """One operation in one phase, on several matrices, which `over` describes."""

    title: str
    op: str
    phase: str
    matrices: tuple[str, ...] = LARGE
    over: str = "`large`"
    format: str = "csr"
    dtype: str = "f64"

    @property
    def problems(self) -> list[Problem]:
        return [Problem(matrix, self.op, self.format, self.dtype, self.phase) for matrix in self.matrices]

    def on(self, *matrices: str, over: str = "") -> "Work":
        return replace(self, matrices=matrices, over=over)


def _merges(title: str, phase: str, form: str) -> list[Work]:
    return [Work(title.format(op), op, phase, format=form) for op in ("add", "sub", "mul", "div")]


ONE_SHOT = _merges("CSR {}, one-shot", "total", "csr")
PLANNED = _merges("CSR {}, planned", "execute", "csr")
SORTED_COO = _merges("Sorted COO {}, one-shot", "total", "coo")
MERGES = [*ONE_SHOT, *PLANNED, *SORTED_COO]
ADD = ONE_SHOT[0]
ADD_F32 = replace(ADD, dtype="f32")

CANONICALISE = Work("Canonicalise shuffled COO", "canonicalize", "total", format="coo-shuffled")
TRANSPOSE = Work("Transpose CSR", "transpose", "total")
SORTS = [Work(f"Sort pairs, {bits}-bit keys", "sort", "total", format="array", dtype=f"u{bits}") for bits in (32, 64)]
SOLVE = Work("Triangular solve", "trsv", "execute")
ANALYSIS = Work("A solve's analysis", "trsv", "analyse")
ILU0 = Work("ILU(0)", "ilu0", "execute", GRIDS, "the grids of `large`")
IC0 = replace(ILU0, title="IC(0)", op="ic0")
SPMV = Work("SpMV", "spmv", "execute")
ON_LARGE = [CANONICALISE, TRANSPOSE, *SORTS, SOLVE, ANALYSIS, ILU0, IC0, SPMV]

ON_MESHES = [each.on(*MESHES, over="`meshes`") for each in (ADD, PLANNED[0], SPMV, SOLVE, ANALYSIS, ILU0)]
MESH_ADD, _, MESH_SPMV, MESH_SOLVE, MESH_ANALYSIS, MESH_ILU0 = ON_MESHES
IN_BOTH_TIERS = [MESH_ANALYSIS, MESH_SOLVE, MESH_ILU0]

_KRYLOV_TITLES = {
    "cg": "CG",
    "cg_jacobi": "CG with Jacobi",
    "cg_ic0": "CG with IC(0)",
    "bicgstab": "BiCGSTAB",
    "bicgstab_ilu0": "BiCGSTAB with ILU(0)",
    "gmres": "GMRES",
    "gmres_jacobi": "GMRES with Jacobi",
    "gmres_ilu0": "GMRES with ILU(0)",
}


def _krylov(op: str, matrices: tuple[str, ...], over: str) -> Work:
    return Work(_KRYLOV_TITLES[op], op, "execute", matrices, over)


KRYLOV = [_krylov(op, ("gen:grid3d27:64",), "a 27-point grid of 64³") for op in _KRYLOV_TITLES]
MESH_CG = _krylov("cg_jacobi", DEFINITE_MESHES, "Poisson and elasticity of `meshes`")
MESH_KRYLOV = [
    MESH_CG,
    *(_krylov(op, UNSYMMETRIC_MESHES, "convection and the circuit of `meshes`") for op in ("bicgstab", "gmres_jacobi")),
]

MULTIGRID = Work("CG with multigrid", "cg_amg", "total", (*GRIDS[:2], *DEFINITE_MESHES), "two grids and three meshes")
MULTIGRID_PEERS = {
    "gen:grid2d:2048": ("hypre", 0.112),
    "gen:grid3d:160": ("hypre", 0.117),
    "gen:tri:1000": ("hypre", 0.083),
    "gen:tet:80": ("AmgX", 0.051),
    "gen:elasticity:55": ("hypre", 0.265),
}
"""The faster of hypre 3.1 and AmgX 2.5 on an H100, and its seconds. Neither is packaged for a GPU."""


@dataclass(frozen=True)
class Factorisation:
    """The steps of a direct solver that orders for itself."""

    name: str
    analysis: Work
    refactoring: Work
    solve: Work
    many_solves: Work
    refined_solve: Work

    @property
    def steps(self) -> list[Work]:
        return [self.analysis, self.refactoring, self.solve, self.many_solves, self.refined_solve]


def _factorisation(name: str, stem: str, suffix: str, matrices: tuple[str, ...]) -> Factorisation:
    def step(title: str, op: str, phase: str) -> Work:
        return Work(title.format(name), op, phase, matrices, "`systems`")

    return Factorisation(
        name,
        step("{} analysis", stem + suffix, "analyse"),
        step("{} refactorisation", stem + suffix, "execute"),
        step("Solve with {}", f"{stem}_apply", "total"),
        step("16 solves with {}", f"{stem}_apply_16", "total"),
        step("Refined solve with {}", f"{stem}_solve{suffix}", "total"),
    )


LU = _factorisation("LU", "lu", "_unordered", FOR_LU)
CHOLESKY = _factorisation("Cholesky", "cholesky", "_unordered", FOR_CHOLESKY)
LDLT = _factorisation("LDLᵀ", "ldlt", "", FOR_LDLT)
FACTORISATIONS = [LU, CHOLESKY, LDLT]
_REAL = "the real matrices of `systems`"
BATCH = Work("LU of 256 systems", "lu_batch", "execute", ("Hamm/add20", "IPSO/OPF_6000"), "add20 and OPF_6000")
CONTEST = Work("From A and b to x", "solve", "total", REAL, _REAL)
LARGE_CONTEST = CONTEST.on("gen:tri:316", "gen:kkt:300", "gen:tet:50", over="three generated `systems`")
FIXED = [
    Work("LU with fixed pivots", "lu", "execute", REAL, _REAL),
    Work("Its refined solve", "lu_solve", "total", REAL, _REAL),
    Work("Cholesky in a given order", "cholesky", "execute", STRUCTURES, _REAL),
    Work("Its refined solve", "cholesky_solve", "total", STRUCTURES, _REAL),
]
DIRECT = [*(step for each in FACTORISATIONS for step in each.steps), BATCH, CONTEST, LARGE_CONTEST, *FIXED]

# The squares of the circuit and of the two graphs are too large.
SPGEMM = Work("SpGEMM, one-shot", "spgemm", "total", (*FINITE_ELEMENTS, *GRIDS), "finite elements and grids")
PLANNED_SPGEMM = replace(SPGEMM, title="SpGEMM, planned", phase="execute")
SMALL_SPGEMM = SPGEMM.on(*REAL, over=_REAL)
DENSE_PRODUCTS = [
    Work(title, op, phase, MESHES, "`meshes`")
    for title, op, phase in (
        ("SpMM, 8 columns", "spmm_8", "execute"),
        ("SpMM, 32 columns", "spmm", "execute"),
        ("SpMM, 128 columns", "spmm_128", "execute"),
        ("SDDMM, 32 columns", "sddmm", "total"),
    )
]
LARGE_DENSE_PRODUCTS = [each.on(*LARGE, over="`large`") for each in DENSE_PRODUCTS]
PRODUCTS = [SPGEMM, PLANNED_SPGEMM, SMALL_SPGEMM, *DENSE_PRODUCTS, *LARGE_DENSE_PRODUCTS]
STREAMING = [
    Work(title, op, phase, (*MESHES, *LARGE), "`meshes` and `large`", form)
    for title, op, phase, form in (
        ("Assembly, planned", "assemble", "execute", "coo-duplicates"),
        ("Scaling by a number", "scale", "total", "csr"),
        ("Scaling by rows", "scale_rows", "total", "csr"),
        ("Scaling by columns", "scale_columns", "total", "csr"),
        ("axpby", "axpby", "total", "array"),
        ("Element-wise product", "multiply", "total", "array"),
        ("Dot product", "dot", "total", "array"),
        ("Norm", "norm", "total", "array"),
    )
]

EVERYTHING = [*ON_MESHES, *MESH_KRYLOV, MULTIGRID, *DIRECT, *PRODUCTS, *STREAMING, *MERGES, *ON_LARGE, *KRYLOV]
HEADLINE = [
    *(step for each in (LU, CHOLESKY) for step in (each.refactoring, each.solve)),
    *(CONTEST, LARGE_CONTEST),
    *(MESH_CG, SPGEMM, DENSE_PRODUCTS[1], MESH_ADD, MESH_SPMV, MESH_SOLVE, MESH_ILU0),
]

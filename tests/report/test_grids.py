from symbolic.report import grids
from symbolic.terms import Trial

SIDES = ("the left side", "the right side")


def test_matrices_stand_side_by_side_in_aligned_columns():
    trial = Trial({"n": "2", r"\Sigma": "[[10, -1], [-1, 2]]", "v": "[[1], [0]]"}, "[[10, -1]]", "3/2")
    assert grids.lines(trial, SIDES) == [
        "with   n = 2   Σ = ⎡10  -1⎤   v = ⎡1⎤",
        "                   ⎣-1   2⎦       ⎣0⎦",
        "the left side is [10  -1]   the right side is 3/2",
    ]


def test_many_matrices_wrap():
    trial = Trial({f"A_{k}": "[[1, 2, 3], [4, 5, 6], [7, 8, 9]]" for k in range(9)}, "1", "2")
    lines = grids.lines(trial, SIDES)
    assert len(lines) == 7
    assert max(map(len, lines)) <= 96


def test_only_a_matrix_is_typeset_as_one():
    assert grids.as_latex("[[1, 2], [3, 4]]") == r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"
    assert grids.as_latex("0 or 1, each with probability 1/2") is None
    assert not grids.has_grids(Trial({"n": "2"}, "1", "2"))

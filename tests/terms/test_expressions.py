"""Parsing, derivatives and export, against SymPy."""

import contextlib

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fastsindy as fs
from fastsindy.terms.calculus import differentiate, substitute
from fastsindy.terms.compiler import compile_program
from fastsindy.terms.formatting import format_equation
from fastsindy.terms.functions import FUNCTIONS
from fastsindy.terms.graph import split_constant, variable
from fastsindy.terms.latex import latex_equation, latex_name
from fastsindy.terms.parser import parse, scope_of
from fastsindy.terms.symbolic import to_sympy

XY = ("x", "y")
SCOPE = scope_of(XY)
POINT = {"x": 0.3, "y": 0.7, "t": 1.9}
X, Y = variable(0), variable(1)

TEXTS = st.recursive(
    st.sampled_from(["x", "y", "t", "2", "0.25"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
        st.builds("({} / (2 + {}**2))".format, inner, inner),
        st.builds("(-{})**{}".format, inner, st.integers(1, 3)),
        st.builds("{}({})".format, st.sampled_from(["sin", "cos", "tanh", "atan"]), inner),
    ),
    max_leaves=8,
)


def value_of(expression):
    return compile_program([expression], 3).evaluate(np.array([list(POINT.values())]))[0, 0]


@given(TEXTS)
def test_values_derivatives_and_export_match_sympy(text):
    expected, terms = sympy.sympify(text), fs.TermLibrary(text).terms(XY)
    pairs = [
        (value_of(terms.expressions[0]), expected),
        (value_of(differentiate(terms.expressions, 0)[0]), expected.diff("x")),
        (float(to_sympy([[1.0]], terms)[0].subs(POINT)), expected),
    ]
    for found, exact in pairs:
        assert found == pytest.approx(float(exact.subs(POINT)), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "sign"])
def test_the_derivative_of_each_function(name):
    text = {"acosh": "acosh(1 + x y)"}.get(
        name, f"{name}({'x y' if FUNCTIONS[name].nin == 1 else 'x y, x + 1'})"
    )
    terms = fs.TermLibrary(text).terms(XY)
    below, middle, above = terms.evaluate(0.3 + np.array([-1e-6, 0, 1e-6]), [0.7] * 3)[:, 0]
    assert value_of(differentiate(terms.expressions, 0)[0]) == pytest.approx((above - below) / 2e-6, rel=1e-8)
    assert float(to_sympy([[1.0]], terms)[0].subs(POINT)) == pytest.approx(middle)


def test_a_monomial_differentiates_to_a_constant_and_a_monomial():
    assert split_constant(differentiate([X**3 * Y], 0)[0]) == (3, Y * X * X)


def test_a_jump_cannot_be_differentiated():
    term = parse("y sign(x)", SCOPE)
    assert differentiate([term], 1) == [parse("sign(x)", SCOPE)]
    with pytest.raises(ValueError, match="cannot be differentiated"):
        differentiate([term], 0)


def test_substitution_is_simultaneous():
    assert substitute([X**2 / Y], {X: Y, Y: X + 1}) == [Y**2 / (1 + X)]


@pytest.mark.parametrize(
    "name", ["S", "lambda", "sin", "θ", "ﬁ", "flow rate", "T (°C)", "a-b", "x.1", "_0", "pi", "2nd"]
)
def test_any_text_names_a_variable(name):
    assert parse(f"sin({name}) * {name}^2 - y", scope_of((name, "y"))) is parse("x^2 sin(x) - y", SCOPE)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("z", "not a variable"),
        ("sin", "not a variable"),
        ("np.sin(x)", "not a variable"),
        ("open(x)", "not a known function"),
        ("x(y)", "not a known function"),
        ("__import__('os')", "not a known function"),
        ("x.real", "no meaning"),
        ("x[0]", "no meaning"),
        ("x\0", "no meaning"),
        ("x > 0", "no meaning"),
        ("", "syntax"),
        ("x +", "syntax"),
        ("(x, y)", "syntax"),
        ("sin(*x)", "syntax"),
        ("sin(**x)", "syntax"),
        ("x 2", "operator is missing"),
        ("sin(x, y)", "takes 1"),
        ("max()", "takes 2"),
        ("x/0", "finite"),
        ("1e999 x", "finite"),
        ("9**9**9**9", "finite"),
        ("log(-1)", "finite"),
        ("-" * 60 + "x", "nested"),
        ("(" * 900 + "x" + ")" * 900, "nested"),
        ("x**" * 600 + "x", "nested"),
        ("x+" * 1000 + "x", "longer"),
    ],
    ids=lambda value: value[:12].replace("\0", ""),
)
def test_bad_text_is_quoted(text, reason):
    with pytest.raises(ValueError, match=reason) as caught:
        parse(text, SCOPE)
    assert repr(text[:100])[1:-1] in str(caught.value)


PIECES = [*"xyt()+-*/^, 012.e", "**", "sin(", "max(", "pow(", "sqrt(", "1e308", "9999", "pi"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=8))
def test_any_text_gives_a_term_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        assert fs.TermLibrary(text).terms(XY).evaluate(np.ones((2, 2))).shape == (2, 1)


def test_long_sums_and_huge_powers():
    assert parse("+".join(["x"] * 900), SCOPE) is 900 * X
    assert value_of(parse("((1 + x/1e9)**5000)**5000", SCOPE)) == pytest.approx(
        (1 + 0.3e-9) ** 25e6, rel=1e-7
    )


def test_an_offset_is_taken_off_before_scaling():
    terms = fs.TermLibrary("sin(3.3*(t - 1.7e9))").terms(XY)
    assert terms.evaluate([[0, 0]], t=1.7e9 + 0.25)[0, 0] == pytest.approx(np.sin(3.3 * 0.25), rel=1e-15)


def test_equations_as_text():
    names = ["1", "x", "x - y", "1/x", "y"]
    assert (
        format_equation([-2.5, -0.0004, 1, 12345.6, 0], names) == "-2.5 - 0.0004 x + 1 (x - y) + 12350 (1/x)"
    )
    assert format_equation([0, 1e-60, 0, 0, -2.666e9], names, 2) == "1e-60 x - 2.7e+09 y"
    assert format_equation([0] * 5, names) == "0"


def test_sympy_names_stay_plain_symbols():
    names = ("S", "I", "E", "__import__('os')")
    (equation,) = to_sympy([[0, 1, 2, 3, 4]], fs.PolynomialLibrary(1).terms(names))
    assert equation.free_symbols == set(map(sympy.Symbol, names))


def test_latex():
    terms = fs.TermLibrary("1", "theta^2 q_t", "sin(theta)/q_t").terms(("theta", "q_t"))
    assert latex_equation([-2e-9, 1, -3], terms) == (
        r"-2 \times 10^{-9} + {\theta}^{2}\, q_{t} - 3\, \frac{\operatorname{sin}\left(\theta\right)}{q_{t}}"
    )
    assert latex_name(r"$\x{<a>} %") == r"\mathrm{\$\backslash x\{\lt a\gt \}\ \%}"

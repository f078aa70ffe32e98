"""A fit's report, laid out as text."""

from collections.abc import Mapping, Sequence

from fastsindy.report.assessment import EquationReport


class Summary(str):
    """The text of a report. `equations` holds its numbers."""

    equations: tuple[EquationReport, ...]

    def __repr__(self) -> str:
        return str(self)


def write_summary(
    facts: Mapping[str, str], headings: Sequence[str], equations: tuple[EquationReport, ...]
) -> Summary:
    width = max(map(len, facts))
    lines = [f"{label + ':':<{width + 1}} {fact}" for label, fact in facts.items()]
    for heading, equation in zip(headings, equations, strict=True):
        lines += ["", f"{heading}    R² = {equation.r_squared:.6f}", *_table(equation)]
        lines += [f"  Note: {doubt}." for doubt in equation.doubts]
    summary = Summary("\n".join(lines))
    summary.equations = equations
    return summary


def _table(equation: EquationReport) -> list[str]:
    if not equation.terms:
        return ["  no terms"]
    width = max(len("term"), *(len(term.name) for term in equation.terms))
    return [f"  {'term':<{width}}  {'coefficient':>13}  {'standard error':>14}  {'share':>9}"] + [
        f"  {name:<{width}}  {coefficient:>13.6g}  {error:>14.2g}  {share:>9.3g}"
        for name, coefficient, error, share in equation.terms
    ]

"""From one batch of data, and perhaps an earlier fit, to a new fit."""

from typing import Any

from fastsindy.data.arguments import transposition_hint
from fastsindy.data.recording import Recording
from fastsindy.errors import CoarseFactorError
from fastsindy.models import stream
from fastsindy.models.fit import Fit, Tally
from fastsindy.models.kind import Kind, require_parts
from fastsindy.models.naming import name_variables, require_same_variables
from fastsindy.optimizers.auto_select import AutoSelect
from fastsindy.parameters import one_of
from fastsindy.reduce.factor import Factor
from fastsindy.terms.polynomial import PolynomialLibrary
from fastsindy.terms.term_set import TermSet

_UNNOTICED_WORK = 2e7  # snapshots × columns², up to which reflections take about half a millisecond


def absorb(
    model: Kind,
    recording: Recording,
    feature_names: Any,
    earlier: Fit | None,
    forgetting: float | None,
    threads: int,
) -> Fit:
    """`forgetting` is None unless this is a batch of a stream."""
    require_parts(model.feature_library, model.optimizer)
    optimizer = AutoSelect() if model.optimizer is None else model.optimizer._frozen()
    exact = one_of(model.reduction, "reduction", ("auto", "householder")) == "householder"
    targets_given = recording.segments[0].target is not None
    if earlier is None:
        variables = name_variables(recording, feature_names, model._order())
        library = PolynomialLibrary() if model.feature_library is None else model.feature_library
        try:
            terms = model._candidates(library, variables)
        except ValueError as error:
            raise ValueError(f"{error}{transposition_hint(recording.segments[0].x)}") from None
    else:
        variables, terms = earlier.variables, earlier.terms
        _require_same_kind(recording, feature_names, earlier)
    require_time(recording, terms)

    batch = model._batch(recording, variables.order, threads)
    snapshots, omitted, batches, chosen_on = earlier.tally if earlier else (0, 0, 0, 1)
    kept = earlier
    if earlier is None or stream.should_choose_again(earlier, batch.snapshots):
        kept, chosen_on = None, batches + 1
    formulation = model._formulation(batch, recording, terms, optimizer, kept, threads)
    batch.select(formulation)
    if earlier and not stream.can_share_a_factor(earlier.formulation, formulation):
        earlier, snapshots, omitted = None, 0, omitted + snapshots
    tally = Tally(snapshots + batch.snapshots, omitted + batch.omitted, batches + 1, chosen_on)
    constraints, columns = model._constraints(), model._columns(terms, variables)
    n_parts = optimizer.n_parts(len(columns))

    def solve(new: Factor) -> Fit:
        factor = new if earlier is None else stream.extended(earlier.factor, new, forgetting or 1.0, n_parts)
        fit = Fit(
            variables,
            terms,
            formulation,
            targets_given,
            recording.step,
            tally,
            factor,
            optimizer,
            constraints,
        )
        if forgetting is not None and not new.is_exact:
            fit.factor = stream.with_headroom(factor)
        try:
            solved(model, fit, threads)
        except CoarseFactorError as error:
            if not new.is_exact:
                raise
            fit.unsettled = str(error)  # earlier batches are to blame, and they are gone
        fit.factor = factor
        return fit

    # The default is where users start, and they go on to reselect. An exact factor serves any optimizer.
    is_first_look = forgetting is None and isinstance(optimizer, AutoSelect)
    work = batch.snapshots * (len(columns) + recording.n_states) ** 2
    exact = exact or optimizer.needs_exact_factor or (is_first_look and work <= _UNNOTICED_WORK)
    foresee = earlier is None or earlier.factor.is_exact  # else the stream has shown that it can go fast
    return batch.reduce_and_solve(formulation, columns, solve, exact=exact, n_parts=n_parts, foresee=foresee)


def solved(model: Kind, fit: Fit, threads: int) -> Fit:
    """Completes a fit that no model holds yet."""
    problem = model._problem(fit, threads)
    rows = fit.factor.rows if fit.formulation.pointwise else fit.tally.snapshots
    fit.solution, fit.unsettled = None, ""
    if fit.factor.independent_rows == 0:
        fit.unsettled = "sample_weight is zero for every snapshot" + (
            "" if fit.formulation.pointwise else ", or for too many in each of the weak form's windows"
        )
    elif max(rows, problem.factor.rows) < len(fit.terms):  # H has a row for each state of a snapshot
        fit.unsettled = f"x gives {rows} snapshots to fit, fewer than the library's {len(fit.terms)} terms"
    else:
        fit.solution = fit.optimizer.solve(problem)
    return fit


def require_time(recording: Recording, terms: TermSet) -> None:
    if terms.uses_time and not recording.timed:
        raise ValueError("t is missing, but the library's terms depend on time")


def _require_same_kind(recording: Recording, feature_names: Any, earlier: Fit) -> None:
    variables = earlier.variables
    require_same_variables(recording, variables)
    if feature_names is not None:
        named = name_variables(recording, feature_names, variables.order)
        if named.states != variables.states:
            raise ValueError(f"feature_names differ from the earlier batches' {list(variables.states)}")
    if (recording.segments[0].target is not None) != earlier.targets_given:
        before = "with" if earlier.targets_given else "without"
        raise ValueError(f"the earlier batches came {before} {recording.target_name}, so this one must too")

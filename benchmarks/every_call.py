"""Times every public call through arrays, data frames and lists of trajectories, beside pysindy."""

import argparse
import re
import warnings

import pysindy
from suite.calls import CALLS, FORMS, SHARED, SIZES, Data, make_data
from timing import best_time

import fastsindy

BUDGET = 0.1  # seconds for each timing


def cell(name: str, data: Data, *, with_rival: bool) -> str:
    ours = best_time(CALLS[name](fastsindy, data), BUDGET)
    text = f"{ours * 1e3:.3g} ms"
    if with_rival and name in SHARED:
        try:
            text += f" ({best_time(CALLS[name](pysindy, data), BUDGET) / ours:,.1f}×)"
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            text += " (pysindy fails)"
    return text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the calls whose names match it")
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--alone", action="store_true", help="leave out pysindy")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    columns = {f"{rows:,}, {form}": make_data(rows, form) for rows in options.sizes for form in options.forms}
    print("| Call |", *(f"{heading} |" for heading in columns))
    print("|---|" + "--:|" * len(columns))
    for call in filter(re.compile(options.pattern).search, CALLS):
        cells = (f"{cell(call, data, with_rival=not options.alone)} |" for data in columns.values())
        print(f"| {call} |", *cells, flush=True)

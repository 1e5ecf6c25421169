"""The papers' figures, with a panel, or a row of them, for each data set."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from taxotext.files import atomic
from taxotext.reproduction.report.results import Results
from taxotext.reproduction.report.tradeoff_claims import level_leads
from taxotext.reproduction.report.tradeoff_tables import SOLVER_NAMES

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers serve in grey print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.markersize": 4,
    "legend.frameon": False,
    "figure.constrained_layout.hspace": 0.08,
    "figure.constrained_layout.wspace": 0.06,
    "pdf.fonttype": 42,
}
_BANDS = ("2 to 5", "6 to 15", "16 to 50", "over 50")
_LEVEL = "level (1 is the root)"


def _line(axes: Axes, series: int, rows: list[dict[str, Any]], x: str, y: str, label: str) -> None:
    points = [row[x] for row in rows], [row[y] for row in rows]
    axes.plot(*points, color=COLOURS[series], marker="os^D"[series], label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def _f1_by_k(key: str, axes: Axes, stored: Any) -> None:
    for series, mean in enumerate(("micro", "macro")):
        rows = [row for row in stored["neighbours"] if row["measure"] == f"{mean}_f1"]
        _line(axes, series, rows, "k", key, f"{mean} F1")
        if key == "difference":
            ks, low, high = ([row[each] for row in rows] for each in ("k", "low", "high"))
            axes.fill_between(ks, low, high, color=COLOURS[series], alpha=0.18, linewidth=0)
    if key == "difference":
        axes.axhline(0, color="black", linewidth=0.8)
    axes.margins(y=0.15)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.set_xlabel("k, the number of nearest positives")
    axes.set_ylabel("F1" if key == "f1" else "F1 less F1 at k = 1")


def _ratios(axes: Axes, stored: Any) -> None:
    for series, band in enumerate(_BANDS):
        if rows := [row for row in stored["ratios"] if row["children"] == band]:
            _line(axes, series, rows, "level", "mean_r", f"{band} children")
    axes.set(xlabel=_LEVEL, ylabel="mean r", ylim=(0, None))


def _lead(axes: Axes, stored: Any) -> None:
    leads = level_leads(stored["levels"])
    values, ends = [it.value for it in leads.values()], [it.margin() for it in leads.values()]
    axes.bar(list(leads), values, 0.6, yerr=ends, color=COLOURS[0], error_kw={"linewidth": 1})
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.axhline(0, color="black", linewidth=0.8)
    axes.margins(y=0.15)
    axes.grid(axis="x", visible=False)
    axes.set(xlabel=_LEVEL, ylabel="SVM's lead (points)")


def _by_tau(key: str, axes: Axes, *sweeps: Any) -> None:
    for stored in sweeps:
        series, rows = list(SOLVER_NAMES).index(stored["solver"]), stored["sweep"]
        values = [row[key] * (100 if key == "accuracy" else 1) for row in rows]
        label = f"SVM by {SOLVER_NAMES[stored['solver']]}"
        axes.plot(values, color=COLOURS[series], marker="os"[series], label=label)
    axes.set_xticks(range(len(rows)), [row["tau"].replace("inf", "∞") for row in rows])
    axes.set_xlabel("τ (0 is all naive Bayes, ∞ is all SVM)")
    axes.margins(y=0.15)
    if key == "accuracy":
        axes.set(ylabel="accuracy (%)")
    else:
        axes.set(ylabel="training (CPU seconds)", ylim=(0, None))


# The panels that each data set gets. Each takes its axes, and the figure's files.
_BY_K = partial(_f1_by_k, "f1"), partial(_f1_by_k, "difference")
_PANELS: dict[str, Sequence[Callable[..., None]]] = {
    "paper1-figure2": _BY_K,
    "paper1-figure3": _BY_K,
    "paper2-figure2": [_ratios],
    "paper2-figure3": [_lead],
    "paper2-tau": [partial(_by_tau, "accuracy"), partial(_by_tau, "train_seconds")],
}


def draw(results: Results, name: str, paths: Sequence[Path]) -> None:
    panels = list(product(results.datasets(name), _PANELS[name]))
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    with matplotlib.rc_context(STYLE):
        figure = Figure((1 + 3.3 * columns, 0.4 + 2.4 * rows), layout="constrained")
        lines: dict[str, Any] = {}
        for place, (dataset, panel) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place, title=dataset)
            panel(axes, *(results.read(dataset, file) for file in results.files(name)))
            handles, labels = axes.get_legend_handles_labels()
            lines.update(zip(labels, handles, strict=True))
        if lines:
            shown = sorted(lines.values(), key=lambda line: COLOURS.index(line.get_color()))
            figure.legend(handles=shown, loc="outside lower center", ncols=2 * columns)
        save(figure, paths)


def save(figure: Figure, paths: Sequence[Path]) -> None:
    for path in paths:
        with atomic(path) as scratch:
            undated = {"CreationDate": None} if path.suffix == ".pdf" else None
            figure.savefig(scratch, dpi=200, metadata=undated)

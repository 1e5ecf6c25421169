"""Pictures of what the races, the single steps and the short texts have stored."""

import json
from statistics import median

import matplotlib
import short
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter
from race import COSTS, leads

from taxotext.reproduction.report.figures import COLOURS, STYLE, save

_MARKS = {
    "taxotext": {"color": COLOURS[0], "marker": "o"},
    "taxotext, no encoder": {"color": COLOURS[0], "marker": "o", "markerfacecolor": "white"},
    "taxotext, fine-tuned": {"color": COLOURS[0], "marker": "P"},
    "fastText": {"color": COLOURS[1], "marker": "s"},
    "sentence-transformers": {"color": COLOURS[2], "marker": "^"},
    "SetFit": {"color": COLOURS[3], "marker": "D"},
}
# A row of panels: the ending of its corpora's names, their description, the cost and its axis.
_ROWS = [
    ("", "all examples", "train_seconds", "seconds to train"),
    ("", "all examples", "batch_seconds", "µs to predict a text, in a batch"),
    ("-10", "10 a class", "train_seconds", "seconds to train"),
]


def draw(folder, path):
    groups = {}
    for stored in sorted(folder.glob("*.race.json"), reverse=True):
        measured, name = json.loads(stored.read_text()), stored.name.partition(".")[0]
        groups[f"auto on {name}, against the best peer"] = {
            title.partition(" (")[0]: leads(measured, key, "auto")
            for key, (title, _) in COSTS.items()
        }
    if (stored := folder / "steps.json").exists():
        ratios = json.loads(stored.read_text())
        groups["single steps, against their usual tools"] = {
            step: each
            for step, each in ratios.items()
            if not step.startswith(("cold", "the first"))
        }
    if not groups:
        return
    with matplotlib.rc_context(STYLE):
        heights = [len(ratios) for ratios in groups.values()]
        figure = Figure((7, 0.6 + 0.36 * sum(heights)), layout="constrained")
        panels = figure.subplots(len(groups), sharex=True, height_ratios=heights, squeeze=False)
        for axes, (title, ratios) in zip(panels.flat, groups.items(), strict=True):
            for row, values in enumerate(ratios.values()):
                middle, colour = median(values), COLOURS[median(values) < 1]
                axes.plot([min(values), max(values)], [row, row], color=colour)
                axes.plot(middle, row, "o", color=colour, markersize=6)
                axes.text(1.07 * max(values), row, f"{middle:.1f}", va="center")
            axes.axvline(1, color="black", linewidth=0.8)
            axes.set_yticks(range(len(ratios)), ratios)
            axes.set(xscale="log", ylim=(len(ratios) - 0.5, -0.5))
            axes.set_title(title, loc="left")
        ticks = [0.5, 1, 2, 4, 8, 16, 32, 64]
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
        axes.set_xlabel("the peer's cost / taxotext's (median and range); right of 1 is better")
        save(figure, [path])


def _points(axes, measured, key):
    for system, found in measured.items():
        if found:
            cost = found[key] / short.COSTS[key][1]
            axes.plot(cost, found["accuracy"], markersize=7, **_MARKS[system])
        else:
            colour, place = _MARKS[system]["color"], axes.get_xaxis_transform()
            axes.axvline(short.LIMIT, color=colour, linestyle="--")
            words = {"rotation": 90, "ha": "right", "va": "center", "transform": place}
            axes.text(0.9 * short.LIMIT, 0.5, f"{system} stopped", color=colour, **words)
    axes.set_xscale("log")
    axes.margins(0.12)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def draw_short(folder, path):
    """Draw accuracy against time, with a column for each corpus."""
    files = folder.glob("*.short.json")
    stored = {file.name.partition(".")[0]: json.loads(file.read_text()) for file in files}
    if not stored:
        return
    names = [name for name in short.CORPORA if any(name + row[0] in stored for row in _ROWS)]
    rows = [row for row in _ROWS if any(name + row[0] in stored for name in names)]
    with matplotlib.rc_context(STYLE):
        figure = Figure((9, 0.8 + 2.3 * len(rows)), layout="constrained")
        panels = figure.subplots(len(rows), len(names), sharex="row", squeeze=False)
        for line, (ending, examples, key, label) in zip(panels, rows, strict=True):
            line[0].set_ylabel("accuracy")
            for axes, name in zip(line, names, strict=True):
                axes.set_visible(name + ending in stored)
                _points(axes, stored.get(name + ending, {}), key)
                axes.set_title(f"{name}, {examples}", loc="left")
                axes.set_xlabel(label)
        shown = [name for name in _MARKS if any(each.get(name) for each in stored.values())]
        keys = [Line2D([], [], linestyle="", markersize=7, **_MARKS[name]) for name in shown]
        figure.legend(keys, shown, loc="outside lower center", ncols=len(shown))
        figure.suptitle("Accuracy against time on short texts: up and to the left is better")
        save(figure, [path])

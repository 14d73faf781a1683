"""Draws the rates of a table over the ranks, in a panel each for weak scaling, strong scaling and the droplet."""

from pathlib import Path
from typing import Any

from .table import Row

COLOURS = {"full": "#1b6ca8", "overlap": "#009e73", "half": "#e69f00", "search": "#cc79a7"}
GREY = "#8a929a"
PANELS = (("weak",), ("strong",), ("balanced", "droplet"))


def millions(row: Row, time: str = "ms") -> float:
    """Of atom-steps a second."""
    return float(row["atoms"]) / float(row[time]) / 1e3


def draw_rates(axes: Any, rows: list[Row], prefix: str = "", **style: object) -> None:
    """The bars reach from the slowest repeat to the fastest."""
    below = [millions(row, f"{prefix}ms") - millions(row, f"{prefix}max_ms") for row in rows]
    above = [millions(row, f"{prefix}min_ms") - millions(row, f"{prefix}ms") for row in rows]
    rates = [millions(row, f"{prefix}ms") for row in rows]
    axes.errorbar([int(row["ranks"]) for row in rows], rates, [below, above], markersize=4, **style)


def draw_baselines(axes: Any, rows: list[Row]) -> None:
    ranks = [int(row["ranks"]) for row in rows]
    for column, label, line in (("efficiency", "ranks × one rank", ":"), ("of_independent", "independent runs", "--")):
        if rows[0][column]:
            rates = [millions(row) / float(row[column]) for row in rows]
            axes.plot(ranks, rates, line, color=GREY, linewidth=1, label=label)


def draw_panel(axes: Any, rows: list[Row], panel: tuple[str, ...]) -> None:
    curves = [
        [row for row in rows if (row["series"], row["method"]) == (series, method)]
        for method in COLOURS
        for series in panel
    ]
    curves = [curve for curve in curves if curve]
    draw_baselines(axes, curves[0])
    for curve in curves:
        last = curve[-1]
        label = last["method"] + {"balanced": ", balanced", "droplet": ", equal boxes"}.get(last["series"], "")
        if last["efficiency"]:
            label += f": {float(last['efficiency']):.0%}"
        face = "white" if last["series"] == "droplet" else None
        draw_rates(axes, curve, color=COLOURS[last["method"]], marker="o", markerfacecolor=face, label=label)
    if beside_lammps := [row for row in curves[0] if row["lammps_ms"]]:
        draw_rates(axes, beside_lammps, "lammps_", color="black", marker="s", label="LAMMPS")

    atoms, ranks = int(rows[0]["atoms"]), sorted({int(row["ranks"]) for row in rows})
    titles = {"weak": f"Weak, {atoms // ranks[0]:,} atoms a rank", "strong": f"Strong, {atoms:,} atoms"}
    axes.set_title(titles.get(panel[0], f"Droplet, {atoms:,} atoms"), loc="left", fontsize=10, fontweight="bold")
    axes.set(xscale="log", yscale="log", xlabel="ranks")
    axes.set_xticks(ranks, map(str, ranks))
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in "25" else "")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8)


def draw(rows: list[Row], path: Path) -> None:
    import matplotlib

    matplotlib.use("svg")
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vicinal", "text.parse_math": False})
    panels = [panel for panel in PANELS if any(row["series"] in panel for row in rows)]
    figure, grid = plt.subplots(1, len(panels), figsize=(9.5, 3.8), layout="constrained", sharey=True, squeeze=False)
    for panel, axes in zip(panels, grid[0], strict=True):
        draw_panel(axes, [row for row in rows if row["series"] in panel], panel)
    grid[0][0].set_ylabel("million atom-steps a second")
    setup = f"{rows[0]['gpu'] or rows[0]['cpu']}, {rows[0]['backend']}"
    figure.suptitle(f"{setup}. Percentages: the efficiency on the most ranks, against one rank.", fontsize=9)
    figure.savefig(path, metadata={"Date": None, "Creator": None})

#!/usr/bin/env python3
"""Draw docs/speed.svg from perf/headline.tsv. Needs matplotlib."""

import csv
from pathlib import Path

import matplotlib.pyplot as plt

HERE = Path(__file__).resolve().parent


def main() -> None:
    with open(HERE / "headline.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    panels = list(dict.fromkeys(row["panel"] for row in rows))

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vicinal", "text.parse_math": False})
    figure, grid = plt.subplots(len(panels), 1, figsize=(7, 1.45 * len(panels)), layout="constrained", squeeze=False)
    for panel, (axes,) in zip(panels, grid, strict=True):
        bars = [row for row in rows if row["panel"] == panel]
        times = [float(row["ms"]) for row in bars]
        colours = ["#1b6ca8" if row["program"].startswith("vicinal") else "#a8b0b8" for row in bars]
        drawn = axes.barh([row["program"] for row in bars], times, color=colours)
        axes.bar_label(drawn, [f"{row['ms']} ms" for row in bars], padding=4)
        axes.set_title(panel, loc="left", fontsize=10, fontweight="bold")
        axes.set(xticks=[], xlim=(0, 1.15 * max(times)))
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(HERE.parent / "docs" / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()

"""Draw docs/strategies.svg from the table of results in docs/choosing.rst.

python -m benchmarks.chart_strategies
"""

import re
from pathlib import Path

from matplotlib import pyplot, ticker

DOCS = Path(__file__).parents[1] / "docs"
# In the order of the table's columns.
SERIES = {"pack": "#8a5a00", "least_waste": "#1f5fbf", "FGD, as published": "#9aa0a6"}
ROW = re.compile(r"^``((?:gpu|numa)-\S+)`` +([\d. ]+)$", re.MULTILINE)
BAR = 0.27


def main():
    results = (DOCS / "choosing.rst").read_text().partition("\nResults\n")[2]
    first_table = results.partition("\n.. image::")[0]
    rows = {trace: figures.split() for trace, figures in ROW.findall(first_table)}
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "placement"})
    figure, axes = pyplot.subplots(figsize=(6.5, 3.6), layout="constrained")
    for column, (label, colour) in enumerate(SERIES.items()):
        unused = {
            row + (column - 1) * BAR: 100 - float(held[column])
            for row, held in enumerate(rows.values())
            if column < len(held)
        }
        bars = axes.bar(list(unused), list(unused.values()), BAR, color=colour, label=label)
        axes.bar_label(bars, fmt="%.1f", fontsize="small")
    axes.set_xticks(range(len(rows)), list(rows))
    axes.set_ylabel("Hardware left unused (less is better)")
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(decimals=0))
    axes.yaxis.set_major_locator(ticker.MultipleLocator(5))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(DOCS / "strategies.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()

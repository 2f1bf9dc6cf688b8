"""Draw the `flat` workload's time against hosts, from `compare --json` files.

python -m benchmarks.chart docs/time-against-hosts.svg FILE.json...
"""

import json
import sys
from pathlib import Path

from matplotlib import pyplot, ticker

SIDES = {"peer": ("The peer", "#8a5a00", "s"), "ours": ("This service", "#1f5fbf", "o")}


def main(output, *inputs):
    rows = [row for name in inputs for row in json.loads(Path(name).read_text())]
    flat = {
        r["hosts"]: r for r in sorted(rows, key=lambda r: r["hosts"]) if r["workload"] == "flat"
    }
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "placement"})
    figure, axes = pyplot.subplots(figsize=(6.5, 3.6), layout="constrained")
    for side, (label, colour, marker) in SIDES.items():
        points = {hosts: 1000 * w[side]["median_s"] for hosts, w in flat.items() if side in w}
        axes.loglog(*zip(*points.items(), strict=True), color=colour, marker=marker, label=label)
    axes.set(xlabel="Hosts", ylabel="Milliseconds for 1,000 candidates", ylim=(1, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(*sys.argv[1:])

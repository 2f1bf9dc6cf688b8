"""The README's figures: a search and a claim beside the peer, and a search of 100,000 hosts.

Options, such as `--db sqlite`, are passed on to `compare`.
"""

import sys

from benchmarks import compare

RUNS = (
    ["-k", "^(flat|claim)$", "--hosts", "1000", "10000"],
    ["-k", "^flat$", "--hosts", "100000", "--against", "nothing"],
    ["-k", "^(flat|claim)$", "--db", "mariadb"],
)

if __name__ == "__main__":
    sys.exit(max(compare.main([*arguments, *sys.argv[1:]]) for arguments in RUNS))

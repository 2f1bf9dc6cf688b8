"""How hard the fuzzers try. For a longer run: `FUZZ_SCALE=20 FUZZ_SEED=$RANDOM pytest ...`."""

import os

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))

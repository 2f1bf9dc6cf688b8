"""Coverage-guided fuzzing of the query parser. It needs atheris, which no extra installs.

    python -m tests.tools.fuzz_query -max_total_time=60 -seed=1

The parser may refuse any input, but only with `Invalid`: anything else would be a 500.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["placement.model"]):
    from placement.errors import Invalid
    from placement.model.queries.parameters import split_query
    from placement.model.queries.parser import parse_query

from placement.api.microversions import Version
from placement.api.standard.common import grammar_at

_VERSIONS = list(Version)[Version.CANDIDATES :]
_UUID = "11111111-1111-4111-8111-111111111111"
_SEEDS = (
    "resources=VCPU:2,DISK_GB:20&limit=5&required=A,!B&root_required=!C",
    f"resources1=VCPU:1&resources2=VGPU:1&group_policy=isolate&in_tree1={_UUID}",
    "resources_a=VCPU:1&required_b=in:A,B&same_subtree=_a,_b&group_policy=none",
    f"resources=VCPU:1&member_of=in:{_UUID},{_UUID}&member_of=!{_UUID}",
)


def parse(data: bytes) -> None:
    """The first byte chooses the microversion."""
    if data:
        with contextlib.suppress(Invalid):
            parse_query(split_query(data[1:]), 4, grammar_at(_VERSIONS[data[0] % len(_VERSIONS)]))


if __name__ == "__main__":
    corpus = Path(tempfile.gettempdir(), "placement-query-corpus")
    corpus.mkdir(exist_ok=True)
    for number, query in enumerate(_SEEDS):
        (corpus / str(number)).write_bytes(bytes([len(_VERSIONS) - 1]) + query.encode())
    atheris.Setup([*sys.argv, f"-artifact_prefix={corpus}/", str(corpus)], parse)
    atheris.Fuzz()

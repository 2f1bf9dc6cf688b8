"""Claims get a kind and rows for members, moves stop owning consumers, and room is promised."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from placement.store.columns import LONG_TEXT, NAME, TIME, UUID, ExactText

revision = "0011"
down_revision = "0010"

WORD = ExactText(16, ascii_only=True)
PAGE = 2000

Row = dict[str, Any]


def upgrade() -> None:
    _add_tables()
    op.add_column("inventories", sa.Column("promised", sa.BigInteger()))
    op.add_column("consumers", sa.Column("move_uuid", UUID))
    op.add_column("consumers", sa.Column("ends_at", TIME))
    required: dict[str, Any] = {"kind": WORD, "consumer_type": NAME, "priority": sa.Integer()}
    optional: dict[str, Any] = {
        "starts_at": TIME,
        "ends_at": TIME,
        "ttl": sa.Integer(),
        "name": NAME,
        "failure": LONG_TEXT,
    }
    for name, column_type in (required | optional).items():
        op.add_column("claims", sa.Column(name, column_type))

    if "details" in {column["name"] for column in sa.inspect(op.get_bind()).get_columns("claims")}:
        _Copy().run()
    with op.batch_alter_table("claims") as claims:
        claims.drop_column("details")
        claims.drop_column("members")
        for name, column_type in required.items():
            claims.alter_column(name, existing_type=column_type, nullable=False)
    op.create_index("ix_claims_name", "claims", ["name"])
    op.create_index("ix_claims_project_id", "claims", ["project_id", "expires_at"])


def _add_tables() -> None:
    def of_claim(name: str, *parts: Any) -> None:
        op.create_table(
            name,
            sa.Column("claim_uuid", UUID, primary_key=True),
            *parts,
            sa.ForeignKeyConstraint(["claim_uuid"], ["claims.uuid"], ondelete="CASCADE"),
        )

    of_claim(
        "claim_members",
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("consumer_uuid", UUID, nullable=False),
        sa.Column("host_uuid", UUID, nullable=False),
        sa.Column("host_name", ExactText(200), nullable=False),
        sa.Column("allocations", LONG_TEXT, nullable=False),
        sa.Column("mappings", LONG_TEXT, nullable=False),
    )
    of_claim(
        "claim_moves",
        sa.Column("consumer_uuid", UUID, primary_key=True),
        sa.Column("migration_uuid", UUID, nullable=False),
        sa.Column("source", LONG_TEXT, nullable=False),
        sa.Column("concessions", LONG_TEXT, nullable=False),
        sa.Column("earlier_rules", LONG_TEXT, nullable=False),
        sa.Column("outcome", WORD),
    )
    of_claim(
        "claim_requests",
        sa.Column("shape", ExactText(64, ascii_only=True), nullable=False),
        sa.Column("request", LONG_TEXT, nullable=False),
        sa.Column("in_queue", sa.Integer(), nullable=False),
        sa.Column("over_quota", sa.Integer(), nullable=False),
    )
    op.create_index("ix_claim_requests_in_queue", "claim_requests", ["in_queue"])
    of_claim(
        "spans",
        sa.Column("consumer_uuid", UUID, primary_key=True),
        sa.Column("provider_id", sa.Integer(), primary_key=True),
        sa.Column("class_id", sa.Integer(), primary_key=True),
        sa.Column("standing", sa.Integer(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("lent", sa.BigInteger(), nullable=False),
        sa.Column("starts_at", TIME, nullable=False),
        sa.Column("ends_at", TIME),
        sa.ForeignKeyConstraint(
            ["provider_id", "class_id"], ["inventories.provider_id", "inventories.class_id"]
        ),
    )
    op.create_index("ix_spans_consumer_uuid", "spans", ["consumer_uuid"])
    op.create_index("ix_spans_provider_id", "spans", ["provider_id", "class_id"])
    op.create_table(
        "room_names",
        sa.Column("trait_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.ForeignKeyConstraint(["trait_id"], ["traits.id"], ondelete="CASCADE"),
    )


class _Copy:
    """It can be run again from its start: it reads only what it leaves as it was, until its end."""

    def __init__(self) -> None:
        rows = _rows("SELECT uuid, claim_uuid, project_id, generation, created_at FROM consumers")
        self._consumers = {row["uuid"]: row for row in rows}
        self._first_claims: dict[str, str] = {}
        """By consumer, the live claim that made it."""
        self._times_moved: Counter[str] = Counter()
        self._earlier: dict[tuple[str, str], str] = {}
        """By move and consumer, the claim that the move took it from."""
        self._alive: set[str] = set()
        self._moves: set[str] = set()
        self._sides: list[tuple[str, Row]] = []
        self._lacking: list[tuple[Row, str, str, str, int]] = []

    def run(self) -> None:
        for table in ("claim_members", "claim_moves", "spans"):
            op.execute(f"DELETE FROM {table}")
        op.execute("UPDATE claims SET kind = 'new', consumer_type = 'INSTANCE', priority = 0")
        for page in _pages():
            members: list[Row] = []
            moves: list[Row] = []
            changed = [row for claim in page if (row := self._copy(claim, members, moves))]
            _insert("claim_members", members)
            _insert("claim_moves", moves)
            _update("claims", changed)
        self._promise_what_is_lacking()
        self._give_movers_back()

    def _copy(self, claim: Row, members: list[Row], moves: list[Row]) -> Row | None:
        """Adds to the two lists. Returns the claim's new columns, unless they are the usual."""
        uuid, placed = claim["uuid"], json.loads(claim["members"])
        details = defaultdict(dict, json.loads(claim["details"] or "{}"))
        is_alive, projects = claim["state"] not in ("expired", "released"), set()
        for position, (consumer, host, name, held, mappings, migration, source) in enumerate(
            placed
        ):
            key, now = (
                {"claim_uuid": uuid, "consumer_uuid": consumer},
                self._consumers.get(consumer),
            )
            place = {"host_uuid": host, "host_name": name, "allocations": _text(held)}
            members.append({**key, "position": position, **place, "mappings": _text(mappings)})
            if migration:
                whole = {"confirmed": "confirmed", "released": "reverted"}.get(claim["state"])
                move = {
                    "migration_uuid": migration,
                    "source": _text(source),
                    "concessions": _text(details["concessions"].get(consumer, {})),
                    "earlier_rules": _text(details["earlier_rules"].get(consumer, {})),
                    "outcome": details["outcomes"].get(consumer, whole),
                }
                moves.append(key | move)
                self._sides += [(consumer, moves[-1]), (migration, moves[-1])]
                self._times_moved[consumer] += 2 if move["outcome"] == "reverted" else 1
                projects.add(now["project_id"] if now else claim["project_id"])
            elif is_alive and now and now["created_at"] == claim["created_at"]:
                self._first_claims[consumer] = uuid
            if claim["state"] == "held" and (now["claim_uuid"] == uuid if now else not held):
                for provider, amounts in details["reserved"].get(consumer, {}).items():
                    for name, amount in amounts.items():
                        lacking = amount - held.get(provider, {}).get(name, 0)
                        self._lacking.append((claim, consumer, provider, name, lacking))
        self._earlier |= {(uuid, c): earlier for c, earlier in details["earlier_claims"].items()}
        if projects:
            self._moves.add(uuid)
        elif is_alive:
            self._alive.add(uuid)
        if not (projects or details["reserved"] or details["priority"]):
            return None
        return {
            "uuid": uuid,
            "kind": "move" if projects else "reservation" if details["reserved"] else "new",
            "consumer_type": details["consumer_type"] or "INSTANCE",
            "priority": details["priority"] or 0,
            # A move shows its members, so it is a project's only if they all are.
            "project_id": "" if len(projects) > 1 else min(projects, default=claim["project_id"]),
        }

    def _promise_what_is_lacking(self) -> None:
        """A reservation keeps what it has gathered as allocations, and is promised the rest."""
        if not self._lacking:
            return
        stocks = _rows(
            "SELECT p.uuid, c.name, i.provider_id, i.class_id FROM inventories i "
            "JOIN providers p ON p.id = i.provider_id JOIN resource_classes c ON c.id = i.class_id"
        )
        ids = {(row.pop("uuid"), row.pop("name")): row for row in stocks}
        spans = [
            {"claim_uuid": claim["uuid"], "consumer_uuid": consumer, **ids[provider, name]}
            | {"standing": 2, "amount": amount, "lent": 0, "starts_at": claim["created_at"]}
            for claim, consumer, provider, name, amount in self._lacking
            if amount > 0 and (provider, name) in ids
        ]
        _insert("spans", spans)
        op.execute(
            "UPDATE inventories SET promised = (SELECT sum(amount) FROM spans s WHERE "
            "s.provider_id = inventories.provider_id AND s.class_id = inventories.class_id)"
        )

    def _give_movers_back(self) -> None:
        """A move owned its consumers. Each goes back to the claim that it was taken from."""
        rows = [
            {
                "uuid": uuid,
                "claim_uuid": self._home(move["claim_uuid"], move["consumer_uuid"]),
                "move_uuid": None if move["outcome"] else move["claim_uuid"],
            }
            for uuid, move in self._sides
            if uuid in self._consumers and self._consumers[uuid]["claim_uuid"] == move["claim_uuid"]
        ]
        _update("consumers", rows)
        # One that was found to own nothing must not be pruned now that it does again.
        op.execute(
            "UPDATE claims SET ended_at = NULL WHERE state = 'confirmed' AND ended_at IS NOT NULL "
            "AND EXISTS (SELECT 1 FROM consumers WHERE claim_uuid = claims.uuid)"
        )

    def _home(self, move: str, consumer: str) -> str | None:
        claim: str | None = move
        while claim in self._moves:
            claim = self._earlier.get((claim or "", consumer))
        # Release 1.0 kept no such trail. The generation shows whether only moves have written it.
        now = self._consumers.get(consumer)
        if not claim and now and now["generation"] == 1 + self._times_moved[consumer]:
            claim = self._first_claims.get(consumer)
        return claim if claim in self._alive else None


def _pages() -> Iterator[list[Row]]:
    query = (
        "SELECT uuid, state, project_id, created_at, members, details FROM claims "
        f"WHERE uuid > :after ORDER BY uuid LIMIT {PAGE}"
    )
    after = ""
    while page := _rows(query, after=after):
        yield page
        after = page[-1]["uuid"]


def _rows(query: str, **parameters: object) -> list[Row]:
    return [dict(row) for row in op.get_bind().execute(sa.text(query), parameters).mappings()]


def _insert(table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(sa.table(table, *map(sa.column, rows[0])).insert(), rows)


def _update(table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        assignments = ", ".join(f"{name} = :{name}" for name in rows[0] if name != "uuid")
        op.get_bind().execute(sa.text(f"UPDATE {table} SET {assignments} WHERE uuid = :uuid"), rows)


def _text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

"""Tokens of our own, for teams and programs that have no Keystone. Only a hash of each is kept."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from placement.errors import Conflict, NotFound, quoted
from placement.model.names import TOKEN_PREFIX, is_storable
from placement.store import tables as t
from placement.store.db.statements import Insert
from placement.store.db.transaction import Event, LostRace, Transaction

_C = t.tokens.c
_ALL = select(_C.name, _C.project_id, _C.roles, _C.created_at).order_by(_C.name)
_NAMED = _ALL.where(_C.name == bindparam("wanted"))
_WITH_DIGEST = _ALL.where(_C.digest == bindparam("wanted"))
_INSERT = Insert(t.tokens, "name", "project_id", "roles", "created_at", "digest")
_DELETE = t.tokens.delete().where(_C.name == bindparam("wanted"))


class Token(NamedTuple):
    """All but the secret."""

    name: str
    project_id: str | None
    roles: Sequence[str]
    created_at: float


def create(
    tx: Transaction, name: str, project_id: str | None, roles: Sequence[str]
) -> tuple[Token, str]:
    """Also returns the secret, which cannot be had again."""
    if tx.rows(_NAMED, wanted=name):
        detail = f"A token has the name {quoted(name)} already. Delete it, or choose another name."
        raise Conflict(detail, "token.exists")
    token, secret = Token(name, project_id, roles, tx.now), TOKEN_PREFIX + secrets.token_hex(32)
    _INSERT(tx, [(name, project_id, ",".join(roles), tx.now, _digest(secret))])
    tx.events.append(Event("token.create", None, _in_history(token)))
    return token, secret


def identify(tx: Transaction, secret: str) -> Token | None:
    return next(map(_loaded, tx.rows(_WITH_DIGEST, wanted=_digest(secret))), None)


def page(tx: Transaction, length: int, after: str) -> list[Token]:
    return list(map(_loaded, tx.rows(_ALL.where(_C.name > after).limit(length))))


def delete(tx: Transaction, name: str) -> None:
    if not (rows := is_storable(name) and tx.rows(_NAMED, wanted=name)):
        raise NotFound(f"No token has the name {quoted(name)}.", "token.not_found")
    if not tx.count(_DELETE, wanted=name):
        raise LostRace
    tx.events.append(Event("token.delete", _in_history(_loaded(rows[0])), None))


def _digest(secret: str) -> str:
    """A secret is 256 random bits, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _loaded(row: Any) -> Token:
    return Token(row.name, row.project_id, row.roles.split(","), row.created_at)


def _in_history(token: Token) -> dict[str, object]:
    return {"name": token.name, "project_id": token.project_id, "roles": token.roles}

"""Column types that mean the same on every database. Migrations use them: never change one."""

from typing import Any

from sqlalchemy import BigInteger, Dialect, Double, Integer, String, Text, TypeDecorator
from sqlalchemy.dialects import mysql
from sqlalchemy.types import TypeEngine


class ExactText(TypeDecorator[str]):
    """Compared and sorted by code point. MariaDB's default equates `Host`, `host` and `Host `."""

    impl = String
    cache_ok = True

    def __init__(self, length: int, ascii_only: bool = False) -> None:
        super().__init__(length)
        self.length, self.ascii_only = length, ascii_only

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        if dialect.name == "postgresql":
            return String(self.length, collation="C")
        if dialect.name == "sqlite":
            return String(self.length)
        if self.ascii_only:
            return mysql.VARCHAR(self.length, charset="ascii", collation="ascii_bin")
        collation = "utf8mb4_nopad_bin" if getattr(dialect, "is_mariadb", 0) else "utf8mb4_0900_bin"
        return mysql.VARCHAR(self.length, charset="utf8mb4", collation=collation)


UUID = ExactText(36, ascii_only=True)
TOKEN = ExactText(16, ascii_only=True)
REQUEST_ID = ExactText(40, ascii_only=True)
NAME = ExactText(255)
# Seconds since the epoch.
TIME: Double[float] = Double()
LONG_TEXT = Text().with_variant(mysql.LONGTEXT(charset="utf8mb4"), "mysql", "mariadb")
# SQLite counts up only a key of this very type.
LONG_ID = BigInteger().with_variant(Integer(), "sqlite")

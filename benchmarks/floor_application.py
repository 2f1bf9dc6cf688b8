"""The floor's application: for each request, one statement and a reply that takes no work."""

import os

import psycopg
from werkzeug import Request, Response

_PADDING = b" " * 2**24
_database = psycopg.connect(os.environ["FLOOR_URL"], autocommit=True, prepare_threshold=0)
_database.execute("CREATE TABLE bodies (path text PRIMARY KEY, body text)")


@Request.application
def application(request):
    """A write stores its body. The reply has as many bytes as the header `Wanted-Bytes` says."""
    if body := request.get_data(as_text=True):
        _database.execute("INSERT INTO bodies VALUES (%s, %s)", (request.path, body))
    else:
        _database.execute("SELECT now()").fetchone()
    return Response(_PADDING[: request.headers.get("Wanted-Bytes", 0, int)])

"""How many more of each saved flavor fit."""

from placement.client.transport import Json, Transport


class Headroom(Transport):
    def headroom(self, *, by: str | None = None) -> Json:
        """All `rows`, and whether any count is `truncated`. `by` is a kind, such as `zone`."""
        pages = list(self.pages("/ext/headroom", by=by))
        rows = [row for page in pages for row in page["rows"]]
        truncated = any(page["truncated"] for page in pages)
        until = max(filter(None, (page["promised_until"] for page in pages)), default=None)
        dated = {"sync_age": pages[0]["sync_age"], "promised_until": until}
        return {"rows": rows, "truncated": truncated, **dated}

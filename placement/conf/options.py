"""Every option of ours, by section. Logging, policy and Keystone options are their libraries'."""

import dataclasses
from typing import Any

from oslo_config import cfg, types

from placement.model.candidates import ORDERS, VARIED
from placement.model.limits import Limits

_NO_OWNER = "00000000-0000-0000-0000-000000000000"
_NO_EFFECT = "Accepted for compatibility, and has no effect: "


class _AnyCase(types.String):
    def __call__(self, value: Any) -> str:
        return super().__call__(str(value).lower())


def _choice(name: str, choices: list[Any], **rest: Any) -> cfg.StrOpt:
    option = cfg.StrOpt(name, choices=choices, **rest)
    option.type = _AnyCase(choices)
    return option


OPTIONS: dict[str, list[cfg.Opt]] = {
    "DEFAULT": [
        cfg.StrOpt("tempdir", help="For other values to refer to, as $tempdir."),
        cfg.StrOpt("pybasedir", default="/", help="For other values to refer to."),
        cfg.StrOpt("state_path", default="$pybasedir", help="For other values to refer to."),
        cfg.BoolOpt(
            "log_options", default=True, help="Log every option at startup, at debug level."
        ),
    ],
    "api": [
        _choice(
            "auth_strategy",
            default="keystone",
            choices=[
                ("keystone", "Keystone checks every token."),
                ("token", "The one token in token_file has the admin and service roles."),
                ("noauth2", "Nothing is checked: callers say who they are. For tests only."),
            ],
            deprecated_group="DEFAULT",
            help="How callers are identified.",
        ),
        cfg.StrOpt("token_file", help="The file that holds the token, for auth_strategy = token."),
        cfg.BoolOpt("enable_dashboard", default=True, help="Serve the dashboard at /dashboard/."),
        cfg.BoolOpt(
            "public_metrics",
            default=False,
            help="Serve /metrics, with each project's usage, to anyone without a token.",
        ),
        cfg.IntOpt(
            "max_waiting_requests",
            min=0,
            help="Requests that one process lets wait for events or for room; others are answered "
            "at once. Keep it below the process's threads. If unset, 500 under `placement serve`, "
            "1 under another server with threads, and 0 without threads.",
        ),
    ],
    "placement_database": [
        cfg.StrOpt("connection", secret=True, help="The database's SQLAlchemy URL. Required."),
        cfg.StrOpt(
            "connection_parameters",
            default="",
            secret=True,
            help="A query string added to that URL.",
        ),
        cfg.BoolOpt("sync_on_startup", default=False, help="Run `db sync` when starting."),
        cfg.IntOpt("max_pool_size", min=0, help="Connections that a process keeps; 5 if unset."),
        cfg.IntOpt("max_overflow", min=-1, help="Connections beyond those; 10 if unset."),
        cfg.IntOpt("pool_timeout", min=0, help="Seconds to wait for a free one; 30 if unset."),
        cfg.IntOpt(
            "connection_recycle_time", default=3600, help="Seconds before a connection is replaced."
        ),
        cfg.IntOpt(
            "request_timeout",
            default=30,
            min=1,
            help="Seconds that a request waits for a lock or for a silent database before it "
            "answers 503. Commands wait for as long as it takes.",
        ),
        cfg.IntOpt("max_retries", default=10, help="Tries at the first connection; -1 is endless."),
        cfg.IntOpt("retry_interval", default=10, min=0, help="Seconds between those tries."),
        cfg.StrOpt(
            "mysql_sql_mode", default="TRADITIONAL", help="The SQL mode; empty keeps the server's."
        ),
        cfg.BoolOpt("sqlite_synchronous", default=True, help="Wait for the disk at each commit."),
        cfg.IntOpt("connection_debug", default=0, min=0, max=100, help="From 50, log all SQL."),
        cfg.BoolOpt("connection_trace", default=False, help=_NO_EFFECT + "SQL has no comments."),
        cfg.StrOpt("slave_connection", secret=True, help=_NO_EFFECT + "a replica could be stale."),
    ],
    "placement": [
        _choice(
            "candidate_order",
            default=VARIED,
            choices=list(ORDERS),
            help="Which hosts a search's limit keeps, and which candidate of a host comes first. "
            "Randomizing replaces varied and oldest, and breaks the ties of the other orders.",
        ),
        cfg.BoolOpt(
            "randomize_allocation_candidates",
            default=False,
            help="Shuffle candidates, and take them from hosts chosen at random.",
        ),
        cfg.IntOpt(
            "max_allocation_candidates", default=-1, help="The most in one answer; -1 is no cap."
        ),
        _choice(
            "allocation_candidates_generation_strategy",
            default="depth-first",
            choices=["depth-first", "breadth-first"],
            help=_NO_EFFECT + "candidates are always taken from the hosts in turn.",
        ),
        cfg.IntOpt(
            "allocation_conflict_retry_count",
            default=10,
            help=_NO_EFFECT + "writers queue for a provider, and none is refused for it.",
        ),
        cfg.StrOpt(
            "incomplete_consumer_project_id",
            default=_NO_OWNER,
            help="The project of a consumer written below microversion 1.8.",
        ),
        cfg.StrOpt(
            "incomplete_consumer_user_id",
            default=_NO_OWNER,
            help="The user of a consumer written below microversion 1.8.",
        ),
        cfg.IntOpt(
            "history_days",
            default=30,
            min=0,
            help="How long history and ended claims are kept; 0 is for ever.",
        ),
    ],
    "limits": [
        cfg.IntOpt(limit.name, default=limit.default, min=1, help=limit.metadata["help"])
        for limit in dataclasses.fields(Limits)
    ],
    "workarounds": [
        cfg.BoolOpt(
            "optimize_for_wide_provider_trees",
            default=False,
            help=_NO_EFFECT + "wide trees are always fast.",
        ),
    ],
    "oslo_middleware": [
        cfg.BoolOpt(
            "enable_proxy_headers_parsing",
            default=False,
            help="Trust the Forwarded and X-Forwarded-* headers.",
        ),
        cfg.IntOpt("max_request_body_size", help=_NO_EFFECT + "see [limits] max_body_bytes."),
    ],
    "cors": [
        cfg.ListOpt("allowed_origin", help="Origins that may call the API. Unset turns CORS off."),
        cfg.BoolOpt("allow_credentials", default=True, help="Let requests carry credentials."),
        cfg.IntOpt("max_age", default=3600, help="Seconds for which a preflight is good."),
        cfg.ListOpt(
            "allow_methods",
            default=["GET", "PUT", "POST", "DELETE", "PATCH"],
            help="Methods that a page may use.",
        ),
        cfg.ListOpt(
            "allow_headers",
            default=[
                *("X-Auth-Token", "X-Openstack-Request-Id", "X-Identity-Status", "X-Roles"),
                *("X-Service-Catalog", "X-User-Id", "X-Tenant-Id", "OpenStack-API-Version"),
            ],
            help="Headers that a page may send.",
        ),
        cfg.ListOpt(
            "expose_headers",
            default=[
                *("X-Auth-Token", "X-Openstack-Request-Id", "X-Subject-Token"),
                *("X-Service-Token", "OpenStack-API-Version"),
            ],
            help="Headers that a page may read.",
        ),
    ],
}


def list_options() -> list[tuple[str, list[cfg.Opt]]]:
    """For `oslo-config-generator`."""
    return list(OPTIONS.items())

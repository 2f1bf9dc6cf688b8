"""Watching over the service and the cloud: history, the audit, metrics and the dashboard."""

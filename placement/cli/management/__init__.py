"""`placement-manage` and `placement-status`, which work on the database and not over HTTP."""

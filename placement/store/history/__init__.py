"""What happened: every change, and the requests that were refused."""

"""WSGI layers around the dispatcher."""

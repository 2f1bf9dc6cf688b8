"""WSGI layers around the Flask application."""

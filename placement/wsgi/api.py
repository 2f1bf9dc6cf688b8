"""`placement.wsgi.api:application`, built on import."""

from placement.wsgi import init_application

application = init_application()

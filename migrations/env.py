"""Run by Alembic, on the connection that `placement.store.db.schema` has opened and locked."""

from alembic import context

from placement.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()

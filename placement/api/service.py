"""What handlers work with: one for each process."""

import dataclasses

from oslo_config import cfg

from placement.api.policy import Policy
from placement.api.recorder import Recorder
from placement.api.waiting import Waiters
from placement.conf.database import open_database
from placement.model.limits import Limits
from placement.services.claimer import Claimer
from placement.services.following import EventFeed
from placement.services.mirror import Mirror
from placement.services.queueing import Queue
from placement.services.search_join import SearchJoin
from placement.store.db import schema
from placement.store.resources import vocabulary


class Service:
    def __init__(self, conf: cfg.ConfigOpts, policy: Policy) -> None:
        """Ready for traffic on return, with the index built."""
        self.conf, self.policy = conf, policy
        self.limits = Limits(**{f.name: conf.limits[f.name] for f in dataclasses.fields(Limits)})
        self.database = open_database(conf)
        if conf.placement_database.sync_on_startup:
            schema.sync(self.database.engine)
        schema.expect_current(self.database.engine)
        self.database.write(vocabulary.add_standard_names)
        self.mirror = Mirror(self.database)
        self.claimer = Claimer(self.database, self.mirror, self.limits)
        self.queue = Queue(self.database, self.mirror, self.claimer, self.limits)
        self.recorder = Recorder(self.database, self.mirror, self.limits)
        self.search_join = SearchJoin(self.database, self.mirror, self.limits)
        self.event_feed = EventFeed(self.database)
        self.waiters = Waiters(self.queue.news, conf.api.max_waiting_requests)
        with self.mirror.current():
            # The server may fork now, and processes must not share a connection.
            self.database.disconnect()

    def close(self) -> None:
        self.recorder.close()
        self.search_join.close()
        self.database.disconnect()

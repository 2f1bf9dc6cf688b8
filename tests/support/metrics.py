"""Reading /metrics as Prometheus does."""

from collections.abc import Callable

from prometheus_client.parser import text_string_to_metric_families

from tests.support.cloud import Cloud


def scrape(cloud: Cloud, query: str = "") -> Callable[..., float]:
    """`scrape(cloud)(name, status="200")` adds up the samples that have these labels."""
    reply = cloud.get(f"/metrics{query}", version=None, headers={"Accept": "text/plain"})
    samples = [s for family in text_string_to_metric_families(reply.text) for s in family.samples]

    def total(name: str, **labels: str) -> float:
        named = (sample for sample in samples if sample.name == name)
        return sum(sample.value for sample in named if labels.items() <= sample.labels.items())

    return total

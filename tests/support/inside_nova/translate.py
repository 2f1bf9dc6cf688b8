"""Nova's own query for some flavors. It runs in Nova's environment.

Given null, it prints every extra spec that Nova knows, with the values that it takes. Given a
list of flavors, it prints each one's query, or null where Nova refuses the flavor.
"""

import json
import sys
from unittest import mock

from nova import config, context, exception, objects

objects.register_all()

from nova.api.validation.extra_specs import validators  # noqa: E402
from nova.objects import service  # noqa: E402
from nova.scheduler import request_filter, utils  # noqa: E402


def known_specs():
    return {
        name: {**validator.value, "type": validator.value["type"].__name__, "description": None}
        for name, validator in validators.VALIDATORS.items()
    }


def query(given):
    sizes = {"memory_mb": given["ram"], "root_gb": given["disk"], "swap": given["swap"]}
    flavor = objects.Flavor(
        name="flavor",
        vcpus=given["vcpus"],
        ephemeral_gb=given["ephemeral"],
        extra_specs=given["extra_specs"],
        **sizes,
    )
    # Memory encryption is refused without these, and they add nothing to a query by themselves.
    properties = {"hw_firmware_type": "uefi"}
    if given["extra_specs"].get("hw:mem_encryption_model") in ("amd-sev-snp", "intel-tdx"):
        properties["hw_firmware_stateless"] = True
    image = objects.ImageMeta.from_dict({"name": "image", "properties": properties})
    spec = objects.RequestSpec(
        flavor=flavor,
        image=image,
        availability_zone=None,
        requested_networks=objects.NetworkRequestList(objects=[]),
        is_bfv=False,
    )
    try:
        request_filter.process_reqspec(context.get_admin_context(), spec)
        return utils.resources_from_request_spec(None, spec, None).to_querystring()
    except exception.NovaException:
        return None


if __name__ == "__main__":
    config.parse_args([], default_config_files=[], configure_db=False, init_rpc=False)
    flavors = json.load(sys.stdin)
    # This is the one thing that the default filters read from Nova's database.
    with mock.patch.object(
        service, "get_minimum_version_all_cells", return_value=service.SERVICE_VERSION
    ):
        json.dump(known_specs() if flavors is None else list(map(query, flavors)), sys.stdout)

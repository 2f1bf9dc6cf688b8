"""Finding and reading the configuration."""

import os
from collections.abc import Sequence

from oslo_config import cfg
from oslo_log import log

from placement.conf.options import OPTIONS
from placement.model.errors import SetupError


def load(
    config_files: Sequence[str] | None = None, arguments: Sequence[str] = ()
) -> cfg.ConfigOpts:
    """Without `config_files`, use `$OS_PLACEMENT_CONFIG_DIR`, or else search the usual places.

    `arguments` are oslo's command-line flags, such as `--config-dir` and `--debug`.
    """
    if config_files is None and (folder := os.environ.get("OS_PLACEMENT_CONFIG_DIR")):
        config_files = [os.path.join(folder, "placement.conf")]
    conf = cfg.ConfigOpts()
    for section, options in OPTIONS.items():
        conf.register_opts(options, None if section == "DEFAULT" else section)
    log.register_options(conf)
    try:
        conf(
            list(arguments),
            project="placement",
            default_config_files=None if config_files is None else list(config_files),
        )
    except cfg.Error as error:
        raise SetupError(str(error)) from None
    return conf


def start_logging(conf: cfg.ConfigOpts) -> None:
    log.setup(conf, "placement")
    if conf.log_options:
        conf.log_opt_values(log.getLogger(__name__).logger, log.DEBUG)

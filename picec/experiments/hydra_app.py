"""What the Hydra apps share: where the configs are, a strict schema, and one-line errors."""

import logging
import os
import re
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import (
    ConfigCompositionException,
    HydraException,
    InstantiationException,
    OverrideParseException,
)
from hydra.plugins.config_source import ConfigSource
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, OmegaConfBaseException

from picec.errors import InputError, describe, one_line_errors
from picec.experiments.folders import (
    SAVED_CONFIG,
    SWEEP_CONFIG,
    has_results,
    holds_run,
    was_requeued,
    working_in,
)
from picec.experiments.gpus import visible_gpus
from picec.experiments.records import SCORES, Run, is_first_rank
from picec.experiments.sweeps import Job, run_in_sweep
from picec.io.atomic import write_text

log = logging.getLogger(__name__)

# A wheel carries `conf` inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError)

# An app with a folder of its own finds the common groups through this.
OmegaConf.register_new_resolver("conf_folder", lambda: str(CONF), replace=True)
OmegaConf.register_new_resolver("gpu_count", lambda: len(visible_gpus()) or 1, replace=True)

# Hydra would miss a config's `# @package` line behind Notepad's byte order mark, or YAML's `---`.
_read_header = ConfigSource._get_header_dict
ConfigSource._get_header_dict = staticmethod(  # type: ignore[method-assign]
    lambda config_text: _read_header(config_text.removeprefix("\ufeff").removeprefix("---"))
)


def checked(config: Any, schema: type) -> DictConfig:
    """Held to the schema again, since Hydra lets `+key=value` add what nothing reads."""
    if unset := OmegaConf.missing_keys(config):
        raise InputError(f"this configuration needs a value for {' and '.join(sorted(unset))}")
    plain = OmegaConf.to_container(config)
    return cast(DictConfig, OmegaConf.merge(OmegaConf.structured(schema), plain))


def instantiate(config: DictConfig, schema: type) -> Any:
    """`config` as an instance of `schema`, with its `_target_`s built."""
    try:
        return hydra.utils.instantiate(checked(config, schema), _convert_="object")
    except InstantiationException as error:
        raise InputError(str(error.__cause__ or error)) from error


def refuse_taken(
    config: DictConfig, run: Run, schema: type, advice: str, first: bool = True
) -> None:
    """A job comes back to its own folder only when Slurm requeues it or its sweep is rerun.

    Ranks other than the `first` may find the config that it has just written.
    """
    if (run.folder / SWEEP_CONFIG).exists():
        raise InputError(f"{run.folder} holds a sweep; choose another hydra.run.dir")
    if not (holds_run if first else has_results)(run.folder):
        return
    if (run.sweep or was_requeued()) and (run.folder / SAVED_CONFIG).exists():
        with suppress(OmegaConfBaseException):  # which another app's config raises
            if checked(OmegaConf.load(run.folder / SAVED_CONFIG), schema) == checked(
                config, schema
            ):
                return
    raise InputError(f"{run.folder} already holds a run; {advice}")


def recorded(config: DictConfig, run: Run, write: bool = True) -> Run:
    """`run` with the resolved settings, which are also written into its folder."""
    plain: Any = OmegaConf.to_container(config, resolve=True)
    if write:
        write_text(run.folder / SAVED_CONFIG, OmegaConf.to_yaml(plain))
    return replace(run, config=plain)


def begin_scoring(config: DictConfig, run: Run, schema: type) -> Run | None:
    """The run of an evaluation or a benchmark, or None if its sweep has finished it before."""
    refuse_taken(config, run, schema, "choose another hydra.run.dir")
    if (run.folder / SCORES).exists():
        log.info("%s is finished, and stays as it is", run.folder)
        return None
    return recorded(config, run)


def _alone(job: Job, config: DictConfig, run: Run) -> None:
    resumed = Path(config.get("resume") or run.folder).expanduser()
    folder = resumed if resumed.is_dir() else run.folder
    with working_in(folder) if is_first_rank() else nullcontext():
        job(config, run)


def launch(root: Path, job: Job, renamed: Mapping[str, str] | None = None) -> None:
    """Run `job` on what the command line makes of the `root` config: once, or as a sweep.

    `renamed` has the present name of each section that had another.
    """

    alone = partial(_alone, job)

    def refuse_former(text: str) -> None:
        for former, present in (renamed or {}).items():
            if re.search(rf"^{former}$|'\+?{former}['.=]", text):
                raise InputError(f"{former} is now called {present}, as in {present}.KEY=VALUE")

    @hydra.main(config_path=str(root.parent), config_name=root.stem, version_base="1.3")
    def app(config: DictConfig) -> None:
        with one_line_errors():
            for section in config:
                refuse_former(str(section))
        runtime = HydraConfig.get()
        if runtime.mode == RunMode.MULTIRUN:
            run_in_sweep(alone, config, runtime)
            return
        with one_line_errors(*CONFIG_ERRORS):
            alone(config, Run(Path(runtime.runtime.output_dir), list(runtime.overrides.task)))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise its errors instead of printing them
    with one_line_errors(*CONFIG_ERRORS):
        try:
            app()
        except OverrideParseException as error:
            raise InputError(
                f"cannot read {error.override} ({describe(error)}); "
                "a value with = , ( or accents needs quotes: \"key='value'\""
            ) from error
        except ConfigCompositionException as error:
            refuse_former(str(error))
            if "@experiment." in str(error) or "Key 'experiment' not in" in str(error):
                raise InputError("an experiment must begin with `# @package _global_`") from error
            if isinstance(error.__cause__, ConfigAttributeError | ConfigKeyError):
                raise InputError(
                    f"{describe(error)} There is no such setting; --cfg job lists them"
                ) from error
            raise
        except yaml.YAMLError as error:  # whose later lines name the file and the place
            raise InputError(" ".join(str(error).split())) from error
        except UnicodeDecodeError as error:
            raise InputError("a config file is not UTF-8; save it in that encoding") from error

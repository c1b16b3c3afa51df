"""The `solver` group: the parameters of the presets in `lrtc.settings`, under flat names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, fields, is_dataclass, make_dataclass, replace
from typing import Any, get_type_hints

from omegaconf import OmegaConf

from lrtc.settings import METHODS, LowRank, Method
from picec.errors import InputError

ONLY = "method"
"""The key under which `solver=NAME` says that it is for one method alone."""


def _leaves(settings: Any) -> Iterator[tuple[str, Any, Any]]:
    hints = get_type_hints(type(settings))
    for entry in fields(settings):
        if is_dataclass(value := getattr(settings, entry.name)):
            yield from _leaves(value)
        else:
            yield entry.name, hints[entry.name], value


def parameters(method: Method) -> dict[str, Any]:
    return {name: value for name, _, value in _leaves(method)}


def changed(settings: Any, changes: Mapping[str, Any]) -> Any:
    """`settings` with those of the `changes` that it has, at any depth."""
    values = {}
    for name in (entry.name for entry in fields(settings)):
        if is_dataclass(value := getattr(settings, name)):
            values[name] = changed(value, changes)
        elif name in changes:
            values[name] = tuple(changes[name]) if isinstance(value, tuple) else changes[name]
    return replace(settings, **values)


def preset_schema(name: str) -> type:
    """For `solver=NAME`: the preset's parameters, with its values as the defaults."""
    leaves = [(key, kind, field(default=value)) for key, kind, value in _leaves(METHODS[name])]
    return make_dataclass(name, [(ONLY, str, field(default=name)), *leaves])


def shared_schema() -> type:
    """The parameters of all methods. None leaves each method its own value."""
    kinds = {key: kind for method in METHODS.values() for key, kind, _ in _leaves(method)}
    leaves = [(key, kind | None, field(default=None)) for key, kind in kinds.items()]
    return make_dataclass("Shared", leaves)


def _idle(method: Method) -> set[str]:
    """Parameters that `method` has, but that its other values put out of use."""
    if not isinstance(method, LowRank):
        return set()
    idle = {"transform": method.norm in ("unfoldings", "framelet"), "mu": method.rising}
    return {name for name, unused in idle.items() if unused}


def acting(name: str, changes: Mapping[str, Any], named: bool) -> dict[str, Any]:
    """Those of the `changes` that act on the preset `name`, checked for their types.

    Unless the user `named` the preset, one without a denoiser does not gain it.
    """
    preset = METHODS[name]
    own = {key: value for key, value in changes.items() if key in parameters(preset)}
    if not named and isinstance(preset, LowRank) and preset.sigma == 0:
        own.pop("sigma", None)
    typed: Any = OmegaConf.to_container(OmegaConf.merge(preset_schema(name), own))
    own = {key: typed[key] for key in own}
    idle = _idle(changed(preset, own))
    return {key: value for key, value in own.items() if key not in idle}


def changes_by_method(
    solver: Mapping[str, Any], methods: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """What `solver` changes in each of the `methods`. A change that acts on none is an error."""
    changes = dict(solver)
    if only := changes.pop(ONLY, None):
        if only not in methods or only not in METHODS:
            raise InputError(f"solver={only} cannot act: methods is {', '.join(methods)}")
        preset = OmegaConf.structured(preset_schema(only))
        changes = {k: v for k, v in changes.items() if k not in preset or preset[k] != v}
    else:
        changes = {key: value for key, value in changes.items() if value is not None}
    chosen = [only] if only else [name for name in methods if name in METHODS]
    result = {name: acting(name, changes, named=bool(only)) for name in chosen}
    for key in changes:
        if not any(key in own for own in result.values()):
            raise cannot_act("solver", key, chosen or methods)
    return result


def cannot_act(section: str, key: str, methods: Sequence[str]) -> InputError:
    owners = [
        name
        for name, preset in METHODS.items()
        if key in parameters(preset) and acting(name, {key: parameters(preset)[key]}, named=False)
    ]
    hint = f"it is for {', '.join(owners)}" if owners else "no method has it"
    return InputError(f"{section}.{key} cannot act on {', '.join(methods) or 'nothing'}; {hint}")

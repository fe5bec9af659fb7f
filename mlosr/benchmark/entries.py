"""Resolves the methods that a user asks for, by name, class or instance, to named competitors."""

import inspect
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
from sklearn.base import clone

from mlosr._core.checks import InputError, check_choice
from mlosr._core.user_classes import load_class, make_instance, seed_argument
from mlosr.benchmark import lineup
from mlosr.benchmark.lineup import Competitor
from mlosr.benchmark.notation import as_call, describe, parse_method
from mlosr.methods import METHODS, Method


@dataclass(frozen=True)
class MethodEntry:
    """A competitor and its definition, the text that identifies it when a benchmark is resumed."""

    competitor: Competitor
    definition: str


def method_entries(protocol: str, wanted: Any) -> dict[str, MethodEntry]:
    """The entries by name, for `run_benchmark`'s `methods`."""
    if isinstance(wanted, Mapping):
        wanted = wanted.items()
    elif isinstance(wanted, str) or hasattr(wanted, "fit") or not isinstance(wanted, Iterable):
        wanted = [wanted]
    reserved = {
        name for name, competitor in lineup.lineup(protocol).items() if not competitor.is_reconstruction
    }
    entries: dict[str, MethodEntry] = {}
    for item in wanted:
        if isinstance(item, tuple) and len(item) == 2:
            name, entry = item[0], _entry(protocol, item[1])[1]
        else:
            name, entry = _entry(protocol, item)
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"The name of {entry.definition} is {name!r}. Use some text.")
        holder = name if name in reserved else entries.get(name, entry).definition
        if holder != entry.definition:
            raise InputError(
                f"Two methods are called {name}. Give yours another name, as in mine={entry.definition}, "
                "or in Python a (name, method) pair."
            )
        entries[name] = entry
    return entries


def usual_name(protocol: str, text: str) -> str:
    """The name in the tables of one of our methods, given any of its names. Other text stays."""
    names = {name.casefold(): name for name in lineup.named_competitors(protocol)}
    if method := _row_called(text):
        name = lineup.name_of(method)
        return names.get(f"ML-KNN-{name}".casefold(), name)
    return names.get(text.casefold(), text)


def _entry(protocol: str, method: Any) -> tuple[str, MethodEntry]:
    if isinstance(method, type):
        return _of_class(protocol, method, {})
    if not isinstance(method, str):
        return _of_instance(protocol, method)
    call = parse_method(method)
    if ":" in call.target:
        name, entry = _of_class(protocol, load_class(call.target), call.arguments)
    else:
        name, entry = _of_ours(protocol, call.target, call.arguments)
    return call.name or name, entry


def _of_ours(protocol: str, target: str, arguments: dict[str, Any]) -> tuple[str, MethodEntry]:
    method, competitors = _row_called(target), lineup.named_competitors(protocol)
    if method:
        model = make_instance(method.estimator, 0, arguments)
        lineup.check_can_join(protocol, lineup.name_of(method), model)
        if arguments:
            definition = as_call(lineup.name_of(method), arguments)
            return definition, MethodEntry(
                lineup.as_competitor(replace(method, arguments=arguments)), definition
            )
    name = usual_name(protocol, target)
    check_choice("The method", name, competitors)
    if arguments:
        raise InputError(
            f"{name} takes no arguments. Give them to a single method, as in LSMM(lambda1=1), "
            "or pass an instance to run_benchmark in Python."
        )
    return name, MethodEntry(competitors[name], name)


def _of_class(protocol: str, own: type, arguments: dict[str, Any]) -> tuple[str, MethodEntry]:
    model = make_instance(own, 0, arguments)
    make = partial(_from_class, _pickled(own, [own]), arguments)
    return _own_entry(protocol, model, make, as_call(own.__name__, arguments))


def _of_instance(protocol: str, model: Any) -> tuple[str, MethodEntry]:
    lineup.check_can_join(protocol, type(model).__name__, model)
    try:
        model = clone(model, safe=False)
        pickled, definition = _pickled(model, _parts(model)), describe(model)
    except Exception as error:
        raise InputError(
            f"Copying {type(model).__name__} failed with {error!r}. Make its __init__ only store its "
            "arguments, and pass ones that can be pickled."
        ) from error
    return _own_entry(protocol, model, partial(_from_instance, pickled), definition)


def _own_entry(protocol: str, model: Any, make: Any, definition: str) -> tuple[str, MethodEntry]:
    name = definition.removesuffix("()")
    lineup.check_can_join(protocol, name, model)
    reconstructions = {method.estimator for method in METHODS.values() if method.is_reconstruction}
    competitor = Competitor(
        partial(lineup.run_estimator, make),
        sees_batch=lineup.is_batch_detector(model),
        is_reconstruction=any(type(part) in reconstructions for part in _parts(model)),
    )
    if name in lineup.lineup(protocol) and type(model).__module__.startswith("mlosr."):
        # SLAN() keeps its brackets, as an instance can differ from our own entry in its seed or its features.
        name = definition
    return name, MethodEntry(competitor, definition)


def _row_called(text: str) -> Method | None:
    for method in METHODS.values():
        if text.casefold() in map(str.casefold, (method.key, method.title, lineup.name_of(method))):
            return method
    return None


def _from_class(pickled: bytes, arguments: dict[str, Any], seed: int) -> Any:
    return make_instance(cloudpickle.loads(pickled), seed, arguments)


def _from_instance(pickled: bytes, seed: int) -> Any:
    model = cloudpickle.loads(pickled)
    for part in _parts(model):
        if seed_argument(type(part), seed) and getattr(part, "random_state", 0) is None:
            part.random_state = seed
    return model


def _parts(model: Any) -> list[Any]:
    """The model and its arguments, with those of the estimators among them."""
    arguments = model.get_params() if hasattr(model, "get_params") else getattr(model, "__dict__", {})
    return [model, *arguments.values()]


def _pickled(value: Any, parts: list[Any]) -> bytes:
    """The value with the code of its parts' modules, so that a worker needs no file of the user's."""
    modules = {inspect.getmodule(part) for part in parts}
    with ExitStack() as stack:
        for module in modules:
            if module and _is_user_code(module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(value)


def _is_user_code(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    if not file or module.__name__.startswith("mlosr.") or module is sys.modules["__main__"]:
        return False
    libraries = (Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib", "platlib"))
    return not any(map(Path(file).resolve().is_relative_to, libraries))

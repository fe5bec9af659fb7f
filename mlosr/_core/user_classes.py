"""Classes that a researcher names on the command line, as module:Class."""

import importlib
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.files import looking_at


def seed_argument(own: type, seed: int) -> dict[str, int]:
    """The keyword that seeds the class, or nothing if it takes no `random_state`."""
    try:
        return {"random_state": seed} if "random_state" in inspect.signature(own).parameters else {}
    except ValueError:  # A compiled class may have no signature.
        return {}


def make_instance(own: type, seed: int, arguments: dict[str, Any] | None = None) -> Any:
    try:
        return own(**seed_argument(own, seed) | (arguments or {}))
    except Exception as error:
        remedy = "Check the arguments." if arguments else "Make it work with no arguments."
        raise InputError(f"{own.__name__}() failed with {error!r}. {remedy}") from error


def load_class(reference: str) -> type:
    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"{reference!r} is not module:Class. Write it like mine:MyClass.")
    found = getattr(_import(source), name, None)
    if not isinstance(found, type):
        raise InputError(f"{source} has no class {name}. Check the name after the colon.")
    return found


def _import(source: str) -> ModuleType:
    """The module of that name, or in the .py file at that path."""
    is_path = source.endswith(".py")
    file = Path(source if is_path else f"{source}.py").absolute()
    with looking_at(file):
        is_at_hand = file.is_file()
    if is_path and not is_at_hand:
        raise InputError(f"There is no file {source}. Check the path.")
    if str(file.parent) not in sys.path:
        # Last, so that no file in that folder can take the place of a library.
        sys.path.append(str(file.parent))
    try:
        module = importlib.import_module(file.stem if is_path else source)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Importing {source} failed with {error!r}. Check the name, and that the module runs on its own."
        ) from error
    if is_at_hand and Path(getattr(module, "__file__", None) or "").resolve() != file.resolve():
        raise InputError(f"Another module is already called {file.stem}. Rename {file.name}.")
    return module

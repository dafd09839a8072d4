"""Prints a release's commands and settings as JSON. It is run by that release's own Python, in its source folder.

Its arguments are the module that defines the settings, and then the modules that the docs run with `python -m`.
"""

import json
import sys
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path

import click
from pydantic_settings import BaseSettings


def commands(name, command):
    """Yield the name and the parameters of a command, and of each command under it."""
    context = click.Context(command, **command.context_settings)
    yield name, [parameter.to_info_dict() for parameter in command.get_params(context)]
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from commands(f"{name} {child}", command.get_command(context, child))


def module_commands(name):
    try:
        spec = find_spec(name)
    except ModuleNotFoundError:
        return
    if spec and spec.submodule_search_locations:
        spec = find_spec(f"{name}.__main__")
    if spec and (spec.name.endswith("__main__") or "__main__" in Path(spec.origin).read_text()):
        main = getattr(import_module(spec.name), "main", None)
        yield from commands(f"python -m {name}", main if isinstance(main, click.Command) else click.Command(name))


def settings(module):
    """Return the JSON schema of the settings, with the names of their variables."""
    members = vars(import_module(module)).values()
    (model,) = (one for one in members if isinstance(one, type) and BaseSettings in one.__bases__)
    schema, prefix = model.model_json_schema(), model.model_config["env_prefix"]
    schema["properties"] = {f"{prefix}{name}".upper(): field for name, field in schema["properties"].items()}
    return schema


if __name__ == "__main__":
    sys.path[0] = str(Path.cwd())
    (entry_point,) = metadata.distribution("wrenfeed").entry_points.select(group="console_scripts", name="wrenfeed")
    found = dict(commands("wrenfeed", entry_point.load()))
    for module in sys.argv[2:]:
        found.update(module_commands(module))
    json.dump({"commands": found, "settings": settings(sys.argv[1])}, sys.stdout, default=str)

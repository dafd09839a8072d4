"""Every command, flag, setting, error reason and close code of a release is still there. These need no servers."""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.release import source
from tests.release.releases import HEAD
from tests.release.schemas import Comparison

pytestmark = pytest.mark.thorough


@cache
def described(release, documented_by):
    modules = [source.settings_module(release), *source.documented_modules(documented_by)]
    command = [release.python, Path(__file__).with_name("describe.py"), *modules]
    done = subprocess.run(command, cwd=release.source, env=release.environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def as_schema(parameters):
    """Describe a command's parameters as the fields of an input: an option by each flag, an argument by its place."""
    arguments = [parameter for parameter in parameters if parameter["param_type_name"] == "argument"]
    named = {f"argument{place}": argument for place, argument in enumerate(arguments, 1)}
    named |= {flag: one for one in parameters if one not in arguments for flag in one["opts"] + one["secondary_opts"]}
    fields = {}
    for name, parameter in named.items():
        kind = parameter["type"]
        field = {"type": kind["param_type"].removesuffix("Range"), "default": parameter["default"]}
        field |= {"enum": kind.get("choices"), "minimum": kind.get("min"), "maximum": kind.get("max")}
        field["maxItems"] = None if parameter["multiple"] or parameter["nargs"] == -1 else parameter["nargs"]
        fields[name] = {keyword: value for keyword, value in field.items() if value is not None}
    return {"properties": fields, "required": [name for name, parameter in named.items() if parameter["required"]]}


def test_every_command_takes_the_flags_and_arguments_that_it_took(release):
    old, new = (
        {"properties": {name: as_schema(given) for name, given in described(one, release)["commands"].items()}}
        for one in (release, HEAD)
    )
    assert "--timezone" in old["properties"]["wrenfeed import tweets"]["properties"]
    assert {f"python -m {name}" for name in source.documented_modules(release)} <= old["properties"].keys()
    assert list(Comparison(old, new).schema("commands", old, new, is_input=True)) == []


def test_every_setting_takes_the_values_that_it_took(release):
    old, new = (described(one, release)["settings"] for one in (release, HEAD))
    assert "WRENFEED_PORT" in old["properties"]
    assert list(Comparison(old, new).schema("settings", old, new, is_input=True)) == []


def test_every_error_reason_is_still_given(release):
    assert {"tweet_not_found", "graph_busy", "too_many_reads", "gateway_full"} <= source.error_reasons(release)
    assert source.error_reasons(release) - source.error_reasons(HEAD) == set()


def test_every_close_code_keeps_its_reason(release):
    assert (4401, "token_revoked") in source.close_codes(release)
    assert source.close_codes(release) - source.close_codes(HEAD) == set()

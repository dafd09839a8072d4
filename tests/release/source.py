"""Reads from a release's source what no running process lists: error reasons, close codes and kinds of frame.

It goes by the names of parameters, and not by those of modules, classes or functions, which are free to change.
"""

import ast
import configparser
import re
from collections import defaultdict
from functools import cache


@cache
def modules(release):
    """Return the syntax tree of every module that the release installs, by its name."""
    setup = configparser.ConfigParser()
    setup.read(release.source / "setup.cfg")
    packages = re.findall(r"\w+", setup["options.packages.find"]["include"])
    paths = (path.relative_to(release.source) for name in packages for path in (release.source / name).rglob("*.py"))
    return {".".join(path.with_suffix("").parts): ast.parse((release.source / path).read_bytes()) for path in paths}


def documented_modules(release):
    """Return the modules that the README, the docs and the Makefile run with `python -m`."""
    pages = [release.source / "README.md", release.source / "Makefile", *release.source.glob("docs/*.md")]
    return sorted({name for page in pages for name in re.findall(r"python -m ([\w.]+)", page.read_text())})


def settings_module(release):
    (name,) = (
        name
        for name, tree in modules(release).items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and "BaseSettings" in map(_last_name, node.bases)
    )
    return name


def error_reasons(release):
    """Return every literal that is passed as a `reason`. One that is put together has a `*` for each variable part."""
    return {given["reason"] for _, given in _calls(release) if "reason" in given}


def close_codes(release):
    """Return every WebSocket close code that is passed with a reason, and that reason."""
    pairs = {(given["code"], given["reason"]) for _, given in _calls(release) if given.keys() >= {"code", "reason"}}
    return {(code, reason) for code, reason in pairs if code >= 1000}


def frame_kinds(release):
    return {given["kind"] for parameters, given in _calls(release) if "kind" in given and "cursor" in parameters}


@cache
def _calls(release):
    """Return, for each call in the source, the callee's parameters and the literals that it is given for them."""
    nodes = [node for tree in modules(release).values() for node in ast.walk(tree)]
    definitions = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            definitions[node.name].append(node)

    calls = [(_last_name(node.func), node) for node in nodes if isinstance(node, ast.Call)]
    # `super().__init__(...)` is a call of the base class.
    calls = [(name, call) for name, call in calls if name != "__init__"] + [
        (_last_name(node.bases[0]), call)
        for node in nodes
        if isinstance(node, ast.ClassDef) and node.bases
        for call in ast.walk(node)
        if isinstance(call, ast.Call) and _last_name(call.func) == "__init__"
    ]
    found = []
    for name, call in calls:
        for definition in definitions.get(name, ()):
            parameters = _parameters(definition, definitions)
            given = dict(zip(parameters, call.args, strict=False)) | {one.arg: one.value for one in call.keywords}
            literals = {parameter: _literal(value) for parameter, value in given.items()}
            found.append((parameters, {parameter: value for parameter, value in literals.items() if value}))
    return found


def _parameters(definition, definitions):
    if isinstance(definition, ast.FunctionDef):
        return [argument.arg for argument in definition.args.args if argument.arg not in ("self", "cls")]
    for member in definition.body:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            return _parameters(member, definitions)
    if fields := [member.target.id for member in definition.body if isinstance(member, ast.AnnAssign)]:
        return fields
    bases = [base for name in map(_last_name, definition.bases) for base in definitions.get(name, ())]
    return next((_parameters(base, definitions) for base in bases if base is not definition), [])


def _last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def _literal(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "*" for part in node.values)
    return node.value if isinstance(node, ast.Constant) else None

import json
import subprocess
import sys

EVERY_HELP = """
import json, sys
before = set(sys.modules)
from app.cli.main import main

def show(command, *path):
    main([*path, "--help"], standalone_mode=False)
    for name, inner in getattr(command, "commands", {}).items():
        show(inner, *path, name)

show(main)
print(json.dumps(sorted(set(sys.modules) - before)))
"""


def test_help_loads_neither_the_application_nor_its_libraries():
    output = subprocess.run([sys.executable, "-c", EVERY_HELP], capture_output=True, text=True, check=True).stdout
    modules = json.loads(output.splitlines()[-1])

    assert "--date-order" in output
    packages = {name.partition(".")[0] for name in modules if not name.startswith("_")} - sys.stdlib_module_names
    assert packages <= {"app", "core", "click", "msgspec", "typing_extensions"}
    assert {name.split(".")[1] for name in modules if name.startswith("app.")} == {"cli", "local"}

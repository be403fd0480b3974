"""Loads each profile text of the JSON list on standard input with TuneD's own loader, and prints what it read."""
import json
import logging
import os
import sys
import tempfile
from types import SimpleNamespace

root, depth = sys.argv[1:]
sys.path.insert(0, os.path.join(root, "usr/lib/python3/dist-packages"))

from tuned.profiles import Factory, InvalidProfileException, Loader, Locator, Merger
from tuned.profiles.functions.repository import Repository
from tuned.profiles.variables import Variables

logging.disable(logging.CRITICAL)
calls = []


def record_call(_repository, name):
    """Stands in for every built-in function, so that none ever runs."""
    calls.append(name)
    if name == "virt_check" and depth == "merge":
        # The answer on bare metal.
        return SimpleNamespace(execute=lambda arguments: arguments[1])
    raise ImportError(name)


Repository.load_func = record_call


def read(folder, text):
    path = os.path.join(folder, "case", "tuned.conf")
    with open(path, "wb") as file:
        file.write(text.encode())
    variables = Variables()
    loader = Loader(Locator([os.path.join(root, "usr/lib/tuned"), folder]), Factory(), Merger(), None, variables)
    del calls[:]
    try:
        config = loader._load_config_data(path)
    except InvalidProfileException as error:
        cause = error.args[1]
        return {"errorLines": [cause.lineno] if hasattr(cause, "lineno") else [line for line, _ in cause.errors]}
    except AttributeError:
        # ConfigParser itself trips over some texts that already have an error.
        return {"errorLines": None}

    result = {"sections": [[name, list(options.items())] for name, options in config.items()]}
    if depth != "parse":
        profile = loader.load("case")
        result["units"] = {name: describe(unit, variables) for name, unit in profile.units.items()}
        result["calls"] = list(calls)
    return result


def describe(unit, variables):
    return {
        "type": unit.type,
        "enabled": unit.enabled,
        "replace": unit.replace,
        "drop": unit.drop,
        "devices": unit.devices,
        "unameRegex": unit.uname_regex,
        "options": dict(unit.options),
        "expanded": {key: variables.expand(value) for key, value in unit.options.items()},
    }


with tempfile.TemporaryDirectory() as scratch:
    os.mkdir(os.path.join(scratch, "case"))
    if depth != "merge":
        # An empty base, so that a profile's own settings are all that comes back.
        os.mkdir(os.path.join(scratch, "openshift-node"))
        open(os.path.join(scratch, "openshift-node", "tuned.conf"), "w").close()
    json.dump([read(scratch, text) for text in json.load(sys.stdin)], sys.stdout)

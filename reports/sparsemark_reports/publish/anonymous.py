"""Results without the folders and hosts of the machine that made them."""

import re
import shlex
from itertools import pairwise

_COMMAND_FIELDS = ("command", "reproduce")
_FOLDER = re.compile(r"""(?:\b\w+://|(?<![\w.])/)(?:[^\s/'"]+/)+""")


def _command(line: str) -> str:
    arguments = [
        "results" if before in ("--out", "-o") else _FOLDER.sub("", word)
        for before, word in pairwise(shlex.split(line))
    ]
    return shlex.join(["sparsemark", *arguments])


def anonymous(value: object, field: str = "") -> object:
    """A copy of a JSON value in which each absolute path and URL is cut to its last part."""
    if isinstance(value, dict):
        return {key: anonymous(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [anonymous(item) for item in value]
    if isinstance(value, str):
        return _command(value) if field in _COMMAND_FIELDS else _FOLDER.sub("", value)
    return value

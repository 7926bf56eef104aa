"""Debian 12 ships Python 3.11.2, whose `(?:...)*+` keeps part of a failed turn (CPython issue 106052)."""

import re
from pathlib import Path

import scanner

ESCAPE_OR_CLASS = r"\\.|\[(?:\\.|[^\]\\\n])+\]"


def possessive_groups(line):
    opened = []
    for token in re.finditer(rf"{ESCAPE_OR_CLASS}|(\(\?>|\()|(\)[*+?]\+|\))", line):
        if token[1]:
            opened.append(token[1])
        elif token[2]:
            opener = opened.pop() if opened else ""
            if token[2] != ")":
                yield opener


def test_a_group_that_repeats_possessively_is_atomic():
    sources = Path(scanner.__file__).parent.rglob("*.py")
    lines = [line for path in sources for line in path.read_text("utf-8").splitlines()]
    found = {line: set(possessive_groups(line)) for line in lines if re.search(r"\)[*+?]\+", line)}
    assert {"(?>"} in found.values()
    assert [line for line, openers in found.items() if openers - {"(?>"}] == []

"""The INI dialect of CycleCloud templates: brackets give a section's rank, and names ignore case."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from scanner.files import limits
from scanner.model.errors import InputError, LimitError

_HEADER = re.compile(r"(\[++)([^\[\]]*+)(\]++)\s*+(?:#.*)?")
_COMMENT = re.compile(r"""(?>[^"'#]++|"[^"]*+"|'[^']*+'|["']|(?<=\S)#)*+""")
_QUOTED = re.compile(r'"(?>[^"\\]++|\\.)*+"?')


class Attribute(NamedTuple):
    text: str
    line: int
    is_expression: bool = False
    """Written with `:=`."""


@dataclass(slots=True)
class Section:
    kind: str
    name: str
    line: int
    end_line: int
    attributes: dict[str, Attribute] = field(default_factory=dict)
    children: list[Section] = field(default_factory=list)

    def descendants(self) -> Iterator[Section]:
        for child in self.children:
            yield child
            yield from child.descendants()


def parse(text: str, name: str) -> Section:
    """The whole file as a section of rank 0. Raises InputError."""
    if text.count("\n") > limits.COLLECTION_ITEMS:
        raise LimitError(f"more than {limits.COLLECTION_ITEMS:,} lines", name)
    open_sections = [(0, Section("", "", 1, 1))]
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    for number, line in lines:
        if not line or line[0] in "#;":
            continue
        if line[0] == "[":
            rank, section = _header(line, name, number)
            while open_sections[-1][0] >= rank:
                open_sections.pop()
            open_sections[-1][1].children.append(section)
            open_sections.append((rank, section))
        else:
            key, equals, value = line.partition("=")
            if not equals or not key.strip(": \t"):
                raise _invalid("expected a [section] or 'Name = value'", name, number)
            is_expression = key.endswith(":")
            value = _whole_value(value.strip(), is_expression, lines, name, number)
            open_sections[-1][1].attributes[key.rstrip(": \t").lower()] = Attribute(
                value, number, is_expression
            )
        for _, section in open_sections:
            section.end_line = number
    return open_sections[0][1]


def _invalid(cause: str, name: str, line: int) -> InputError:
    return InputError(f"invalid CycleCloud template: {cause}", name, line)


def _header(line: str, name: str, number: int) -> tuple[int, Section]:
    found = _HEADER.fullmatch(line)
    if found is None or len(found[1]) != len(found[3]) or not found[2].strip():
        raise _invalid("the brackets of a section header do not match", name, number)
    if len(found[1]) > limits.NESTING_DEPTH:
        raise LimitError(f"nested more than {limits.NESTING_DEPTH} levels deep", name, number)
    kind, *title = found[2].split(None, 1)
    return len(found[1]), Section(kind.lower(), "".join(title).strip().strip("\"'"), number, number)


def _whole_value(
    start: str, is_expression: bool, lines: Iterator[tuple[int, str]], name: str, number: int
) -> str:
    """A value goes on over lines inside triple quotes, and inside the brackets of an expression."""
    quotes = start[:3]
    if quotes in ("'''", '"""'):
        pieces = [start[3:]]
        while quotes not in pieces[-1]:
            pieces.append(_next_line(lines, "the triple quotes are", name, number))
        return "\n".join(pieces).rpartition(quotes)[0]
    pieces = [_without_comment(start)]
    depth = _depth(pieces[0]) if is_expression or start.startswith("${") else 0
    while depth > 0:
        pieces.append(_without_comment(_next_line(lines, "a bracket is", name, number)))
        depth += _depth(pieces[-1])
    return " ".join(pieces)


def _next_line(lines: Iterator[tuple[int, str]], what: str, name: str, number: int) -> str:
    following = next(lines, None)
    if following is None:
        raise _invalid(f"{what} never closed", name, number)
    return following[1]


def _without_comment(text: str) -> str:
    found = _COMMENT.match(text) if "#" in text else None
    return text if found is None else found[0].strip()


def _depth(text: str) -> int:
    code = _QUOTED.sub("", text)
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))

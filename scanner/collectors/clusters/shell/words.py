"""Reading the words of a shell script: quotes, escapes, parameters and substitutions."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager

from scanner.collectors.clusters.shell.syntax import Node, Parameter, Part, Substitution, Text, Word
from scanner.files import limits
from scanner.model.errors import InputError, LimitError

_PLAIN = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""")
_PLAIN_IN_BRACES = re.compile(r"""[^}'"\\$`]+""")
_PLAIN_IN_QUOTES = re.compile(r"""[^"\\$`]+""")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_BRACED = re.compile(
    r"([#!]?)([A-Za-z_]\w*|\d+|[@*#?$!-])(?:\[([^\]\n]{0,200})\])?(:?[-=+?]|,,|\^\^)?", re.ASCII
)
_ANSI_QUOTED = re.compile(r"\$'((?>[^'\\]++|\\.)*+)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?>[^`\\]++|\\.)*+)`", re.DOTALL)
_PARENTHESIS = re.compile(r"[()]")
_DEPTH = 40


class WordReader(ABC):
    def __init__(self, text: str, name: str, first_line: int = 1, depth: int = 0) -> None:
        self.text = text
        self.name = name
        self.position = 0
        self.depth = depth
        self._first_line = first_line
        self._breaks = [found.start() for found in re.finditer("\n", text)]
        self._parts = 0

    @abstractmethod
    def parenthesised(self) -> list[Node]:
        """The commands up to the closing parenthesis, which is consumed."""

    @abstractmethod
    def script_in(self, text: str) -> list[Node]:
        """The commands of a script that stands in this one."""

    @property
    def line(self) -> int:
        return self._first_line + bisect_left(self._breaks, self.position)

    def at(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.position)
        if found is not None:
            self.position = found.end()
        return found

    def unclosed(self, what: str, line: int) -> InputError:
        return InputError(f"invalid shell script: {what} is never closed", self.name, line)

    def count(self) -> None:
        self._parts += 1
        if self._parts > limits.COLLECTION_ITEMS:
            raise LimitError(f"more than {limits.COLLECTION_ITEMS:,} words", self.name, self.line)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > _DEPTH:
            raise LimitError(f"nested more than {_DEPTH} levels deep", self.name, self.line)
        yield
        self.depth -= 1

    def word(self, plain: re.Pattern[str] = _PLAIN, quoted: bool = False) -> Word:
        """The word that starts here. It has no parts if none does."""
        word = Word([], self.line)
        while True:
            self.count()
            if found := self.take(plain):
                word.parts.append(Text(found[0], quoted))
            elif self.at("'"):
                word.parts.append(self._single_quoted(quoted))
            elif self.at('"'):
                word.parts.extend(self._double_quoted())
            elif self.at("\\", "$", "`"):
                word.parts.extend(self._special(quoted))
            elif self.at("<(", ">("):
                self.position += 2
                word.parts.append(Substitution(self.parenthesised(), True))
            else:
                return word

    def skip_parentheses(self) -> None:
        """Pass over arithmetic or a pattern, from its opening parenthesis."""
        depth = 0
        for found in _PARENTHESIS.finditer(self.text, self.position):
            depth += 1 if found[0] == "(" else -1
            if depth == 0:
                self.position = found.end()
                return
        raise self.unclosed("a parenthesis", self.line)

    def _single_quoted(self, in_double_quotes: bool) -> Text:
        start = self.position + 1
        end = start - 1 if in_double_quotes else self.text.find("'", start)
        if end < 0:
            raise self.unclosed("a quote", self.line)
        self.position = end + 1
        return Text("'" if in_double_quotes else self.text[start:end], True)

    def _double_quoted(self) -> list[Part]:
        line = self.line
        parts: list[Part] = []
        self.position += 1
        while not self.at('"'):
            self.count()
            if found := self.take(_PLAIN_IN_QUOTES):
                parts.append(Text(found[0], True))
            elif self.position >= len(self.text):
                raise self.unclosed("a quote", line)
            else:
                parts += self._special(True)
        self.position += 1
        return parts or [Text("", True)]

    def _special(self, quoted: bool) -> list[Part]:
        if self.at("\\"):
            escaped = self.text[self.position + 1 : self.position + 2]
            self.position += 1 + len(escaped)
            kept = "\\" if quoted and escaped not in '$`"\\' else ""
            return [] if escaped == "\n" else [Text(kept + escaped, True)]
        if self.at("`"):
            found = _BACKTICKS.match(self.text, self.position)
            if found is None:
                raise self.unclosed("a backquote", self.line)
            body = self.script_in(re.sub(r"\\([`$\\])", r"\1", found[1]))
            self.position = found.end()
            return [Substitution(body, quoted)]
        return [self._dollar(quoted)]

    def _dollar(self, quoted: bool) -> Part:
        if not quoted and (ansi := self.take(_ANSI_QUOTED)):
            return Text(ansi[1], True)
        self.position += 1
        if self.at("(("):
            self.skip_parentheses()
            return Substitution([], quoted)
        if self.at("("):
            self.position += 1
            return Substitution(self.parenthesised(), quoted)
        if self.at("{"):
            return self._braced(quoted)
        name = self.take(_NAME)
        return Text("$", quoted) if name is None else Parameter(name[0], quoted)

    def _braced(self, quoted: bool) -> Parameter:
        line = self.line
        self.position += 1
        head = self.take(_BRACED)
        with self.nested():
            operand = self.word(_PLAIN_IN_BRACES, quoted)
        if not self.at("}"):
            raise self.unclosed("'${'", line)
        self.position += 1
        if head is None:
            return Parameter("?", quoted, "other")
        modelled = not head[1] and (head[4] or not operand.parts)
        return Parameter(head[2], quoted, (head[4] or "") if modelled else "other", operand, head[3])

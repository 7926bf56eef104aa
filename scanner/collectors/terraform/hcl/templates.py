"""Quoted strings, heredocs and template files: literal text around interpolations and directives."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Protocol

from scanner.collectors.terraform.hcl.lexer import Lexer
from scanner.collectors.terraform.hcl.syntax import (
    Conditional,
    Expression,
    For,
    Literal,
    Template,
    TemplateLoop,
)

_QUOTED_TEXT = re.compile(r'(?>[^"\\$%\n]++|\\[^\n]|\$\$\{|%%\{|[$%](?!\{))*+')
_LINE_TEXT = re.compile(r"(?>[^$%\n]++|\$\$\{|%%\{|[$%](?!\{))*+\n?")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|\$\$\{|%%\{")
_ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\"": '"', "\\\\": "\\", "$${": "${", "%%{": "%{"}


class Expressions(Protocol):
    def expression(self) -> Expression: ...

    def loop_header(self) -> tuple[str | None, str, Expression]: ...


@dataclass(slots=True)
class _Directive:
    word: str
    line: int
    expression: Expression | None = None
    key_name: str | None = None
    value_name: str = ""


class TemplateReader:
    """Reads one template, from the lexer's position. It leaves the lexer just past the template's end."""

    def __init__(self, lexer: Lexer, parser: Expressions) -> None:
        self.lexer = lexer
        self.parser = parser
        self.line = lexer.line
        self.start = lexer.position
        self.pieces: list[str | Expression | _Directive] = []
        self.strips_next = False

    def quoted(self) -> Expression:
        lexer = self.lexer
        while True:
            self._add_text(_ESCAPE.sub(self._unescape, self._scan(_QUOTED_TEXT)))
            following = lexer.source[lexer.position : lexer.position + 1]
            if following == '"':
                lexer.position += 1
                return self._assemble()
            if following not in ("$", "%"):
                lexer.fail("this string is never closed", self.start - 1, self.line)
            self._sequence()

    def heredoc(self, opener: str) -> Expression:
        lexer, marker = self.lexer, opener.removeprefix("-")
        lexer.line += 1
        while True:
            if lexer.position >= len(lexer.source):
                lexer.fail(f"this heredoc is never closed by a line '{marker}'", self.start - 1, self.line)
            at_line_start = lexer.source[lexer.position - 1] == "\n"
            text = self._scan(_LINE_TEXT)
            if at_line_start and text.strip() == marker:
                lexer.position -= text.endswith("\n")
                break
            self._add_line(text)
        if opener.startswith("-"):
            self._remove_indentation()
        return self._assemble()

    def bare(self) -> Expression:
        while self.lexer.position < len(self.lexer.source):
            self._add_line(self._scan(_LINE_TEXT))
        return self._assemble()

    def _scan(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.lexer.source, self.lexer.position)
        assert match is not None  # both patterns match the empty string
        self.lexer.position = match.end()
        return match[0]

    def _add_line(self, text: str) -> None:
        self._add_text(text.replace("$${", "${").replace("%%{", "%{"))
        if text.endswith("\n"):
            self.lexer.line += 1
        elif self.lexer.position < len(self.lexer.source):
            self._sequence()

    def _add_text(self, text: str) -> None:
        if text:
            self.pieces.append(text.lstrip() if self.strips_next else text)
        self.strips_next = False

    def _unescape(self, match: re.Match[str]) -> str:
        escape = match[0]
        if escape in _ESCAPES:
            return _ESCAPES[escape]
        code = int(escape[2:], 16) if len(escape) > 2 else -1
        if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            offset = self.lexer.position - len(match.string) + match.start()
            self.lexer.fail("not a valid escape; write two backslashes for a plain one", offset)
        return chr(code)

    def _sequence(self) -> None:
        """One `${...}` or `%{...}`."""
        lexer = self.lexer
        is_directive = lexer.source[lexer.position] == "%"
        lexer.position += 2
        if lexer.source.startswith("~", lexer.position):
            lexer.position += 1
            if self.pieces and isinstance(last := self.pieces[-1], str):
                self.pieces[-1] = last.rstrip()
        outer = lexer.open(skips_newlines=True)
        self.pieces.append(self._directive() if is_directive else self.parser.expression())
        if lexer.kind not in ("}", "~}"):
            lexer.unexpected("'}'")
        self.strips_next = lexer.kind == "~}"
        lexer.skips_newlines = outer
        lexer.depth -= 1

    def _directive(self) -> _Directive:
        lexer, line = self.lexer, self.lexer.line
        if lexer.take_keyword("if"):
            return _Directive("if", line, self.parser.expression())
        if lexer.take_keyword("for"):
            key_name, value_name, collection = self.parser.loop_header()
            return _Directive("for", line, collection, key_name, value_name)
        for word in ("else", "endif", "endfor"):
            if lexer.take_keyword(word):
                return _Directive(word, line)
        lexer.unexpected("if, for, else, endif or endfor")

    def _remove_indentation(self) -> None:
        indented: list[tuple[int, str]] = []
        at_line_start = True
        for index, piece in enumerate(self.pieces):
            if at_line_start:
                if not isinstance(piece, str):
                    return
                if piece.strip() or not piece.endswith("\n"):
                    indented.append((index, piece))
            at_line_start = isinstance(piece, str) and piece.endswith("\n")
        width = min((len(text) - len(text.lstrip()) for _, text in indented), default=0)
        for index, text in indented:
            self.pieces[index] = text[width:]

    def _assemble(self) -> Expression:
        if len(self.pieces) == 1 and not isinstance(only := self.pieces[0], str | _Directive):
            return only  # "${x}" is x itself, whatever its type
        self.pieces.reverse()
        return self._until()[0]

    def _until(self, *closers: str, opener: _Directive | None = None) -> tuple[Expression, str]:
        """The pieces up to one of the closing directives, and which one it was."""
        parts: list[Expression] = []
        texts: list[str] = []
        closer = ""
        while self.pieces:
            piece = self.pieces.pop()
            if isinstance(piece, str):
                texts.append(piece)
            elif isinstance(piece, _Directive) and piece.word in closers:
                closer = piece.word
                break
            else:
                if texts:
                    parts.append(Literal(self.line, "".join(texts)))
                    texts.clear()
                parts.append(self._structure(piece) if isinstance(piece, _Directive) else piece)
        if opener and not closer:
            self.lexer.fail(f"this '{opener.word}' has no '{closers[-1]}'", self.start - 1, opener.line)
        tail = Literal(self.line, "".join(texts))
        return (Template(self.line, [*parts, tail] if texts else parts) if parts else tail), closer

    def _structure(self, opener: _Directive) -> Expression:
        if opener.expression is None:
            self.lexer.fail(f"this '{opener.word}' closes nothing", self.start - 1, opener.line)
        self.lexer.descend()
        node: Expression
        if opener.word == "for":
            body, _ = self._until("endfor", opener=opener)
            loop = For(opener.line, opener.key_name, opener.value_name, opener.expression, body)
            node = TemplateLoop(opener.line, loop)
        else:
            then, closer = self._until("else", "endif", opener=opener)
            otherwise = self._until("endif", opener=opener)[0] if closer == "else" else Literal(self.line, "")
            node = Conditional(opener.line, opener.expression, then, otherwise)
        self.lexer.depth -= 1
        return node

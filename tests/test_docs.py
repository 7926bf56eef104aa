import re
import shlex
from pathlib import Path

import click
import pytest

from scanner.cli import aiscan
from scanner.files import limits
from scanner.policy.policy import PolicyFile
from scripts.generate_docs import pages

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_generated_pages_are_in_step_with_the_policies():
    stale = [path for path, text in pages().items() if (ROOT / path).read_text("utf-8") != text]
    assert not stale, "run 'make docs'"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_commands_and_flags_exist(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    for line in re.findall(r"(?m)(?:^\s*(?:\$ |- run: |- script: )?|`)aiscan ([a-z][^`\n|>#]*)", text):
        words, command = shlex.split(line, posix=False) if line.count("'") % 2 == 0 else line.split(), aiscan
        if words[0] not in aiscan.list_commands(None):
            continue  # a sentence that starts with the name
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command is not None, line
        known = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


def test_the_example_policy_compiles():
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/writing-policies.md").read_text("utf-8"), re.S)[1]
    assert PolicyFile(example, Path("example.yaml"), "example.yaml", "custom").compile().reads.relations


def test_every_limit_is_documented():
    text = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if isinstance(value, int) and name != "MIB":
            assert f"{value:,}" in text or f"{value // limits.MIB} MiB" in text, name

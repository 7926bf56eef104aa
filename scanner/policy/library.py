"""Finding policies, and choosing among them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from scanner.files.text import read_text
from scanner.files.workspace import lies_under, require_no_way_out
from scanner.files.yaml_reader import load_document
from scanner.model.errors import AiscanError, suggestion
from scanner.model.patterns import matches
from scanner.model.report import Recommendation
from scanner.policy.policy import PolicyFile

_PACKAGE = Path(__file__).parent.parent
# A wheel carries these inside the package; a checkout has them beside it.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled" / "policies").is_dir() else _PACKAGE.parent
BUILT_IN_POLICIES = _HOME / "policies"
BUILT_IN_FIXTURES = _HOME / "fixtures" / "policies"
FIXTURE_FOLDER = "fixtures"
_GUIDANCE = BUILT_IN_POLICIES / "guidance.yaml"
YAML_SUFFIXES = (".yaml", ".yml")


def load_library(folders: Sequence[Path] = ()) -> dict[str, PolicyFile]:
    """The built-in policies and those in the folders, by id."""
    library: dict[str, PolicyFile] = {}
    for folder in (BUILT_IN_POLICIES, *dict.fromkeys(folders)):
        for policy in load_folder(folder):
            earlier = library.setdefault(policy.info.id, policy)
            if earlier is not policy and earlier.path.resolve() != policy.path.resolve():
                owner = "a built-in policy" if is_built_in(earlier) else earlier.section.file
                raise policy.section.error(f"the id '{policy.info.id}' is already taken by {owner}", "id")
    return dict(sorted(library.items()))


def is_built_in(policy: PolicyFile) -> bool:
    return policy.path.is_relative_to(BUILT_IN_POLICIES)


def load_folder(folder: Path) -> Iterator[PolicyFile]:
    for path in policy_paths(folder):
        yield load_policy(path, folder)


def load_policy(path: Path, folder: Path) -> PolicyFile:
    name = path.as_posix()
    if folder != BUILT_IN_POLICIES:
        if folder.is_dir() and not lies_under(path, folder):
            raise AiscanError(f"{name} is a link that leads out of the policy folder, so it was not read")
        require_no_way_out(path, name)
    category = path.parent.name if folder in path.parent.parents else "custom"
    return PolicyFile(read_text(path, name), path, name, category)


def policy_paths(folder: Path) -> list[Path]:
    if folder != BUILT_IN_POLICIES:
        require_no_way_out(folder, folder.as_posix())
    if os.path.isfile(folder):
        return [folder]
    if not os.path.isdir(folder):
        raise AiscanError(f"the policy folder {folder} does not exist")
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in YAML_SUFFIXES
        and path != _GUIDANCE
        and path.stem != "aiscan"
        and not any(part == FIXTURE_FOLDER or part[0] == "." for part in path.parts[len(folder.parts) :])
    ]
    if not paths:
        raise AiscanError(f"the policy folder {folder} holds no .yaml policy")
    return paths


def matching(library: dict[str, PolicyFile], patterns: Iterable[str]) -> set[str]:
    """The ids that these ids, globs and categories name. A pattern that names nothing is an error."""
    chosen: set[str] = set()
    for pattern in dict.fromkeys(
        part.strip() for text in patterns for part in text.split(",") if part.strip()
    ):
        found = {key for key, policy in library.items() if matches(pattern, key, policy.info.category)}
        if not found:
            hint = suggestion(pattern, {*library, *(policy.info.category for policy in library.values())})
            raise AiscanError(
                f"no policy or category matches '{pattern}'{hint or '; see aiscan policies list'}"
            )
        chosen |= found
    return chosen


def load_guidance() -> tuple[Recommendation, ...]:
    document = load_document(read_text(_GUIDANCE, _GUIDANCE.name), _GUIDANCE.name)
    return tuple(
        Recommendation(entry["page"], entry["text"].strip(), tuple(entry.get("policies") or ()))
        for entry in document["recommendations"]
    )

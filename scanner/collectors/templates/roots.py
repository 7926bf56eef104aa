"""Deciding which templates are roots, and which parameter files each is deployed with."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from scanner.collectors.interface import FileRequest, Root
from scanner.collectors.templates.candidates import JSON_SUFFIXES, Candidates
from scanner.collectors.templates.loading import Plan
from scanner.collectors.templates.outline import calling, has_link, outline, relative_path
from scanner.collectors.templates.pairing import distant_owner, owners, parameter_section
from scanner.collectors.templates.sources import REGISTRY_SCHEMES, Sources
from scanner.collectors.templates.syntax import Template
from scanner.model.errors import InputError, LimitError
from scanner.model.estate import Estate

_USING = re.compile(r"^[ \t]*using[ \t]+'([^'\n]+)'", re.MULTILINE)


def plan_roots(request: FileRequest, candidates: Candidates) -> list[Root]:
    return _Planner(request, candidates).roots()


def _fail(error: InputError) -> list[Estate]:
    raise error


class _Planner:
    def __init__(self, request: FileRequest, candidates: Candidates) -> None:
        self._request = request
        self._candidates = candidates
        self._workspace = request.workspace
        self._sources = Sources(request.workspace)
        self._templates: dict[Path, Template] = {}
        self._broken: dict[Path, InputError] = {}
        self._variants: defaultdict[Path, list[Path]] = defaultdict(list)
        self._compiled_from: dict[Path, Path] = {}
        self._unscanned = Candidates()
        self._unpaired: list[Path] = []

    def roots(self) -> list[Root]:
        self._read_templates()
        self._add_parameter_files_beside_named()
        self._pair_bicep_parameters()
        calls = {path: self._calls(path, template) for path, template in self._templates.items()}
        roots = self._uncalled(calls)
        self._pair_json_parameters(roots)
        name = self._workspace.name
        modules = {name(path): [name(module) for module in called] for path, called in calls.items()}
        plans = [
            self._plan(path, modules)
            for path in sorted((roots | self._variants.keys()) & self._templates.keys())
        ]
        if plans and not self._request.var_files:
            plans[0].unpaired = [name(path) for path in self._unpaired]
        found = [Root(plan.template.file, plan.load) for plan in plans]
        return found + [
            Root(name(path), partial(_fail, error)) for path, error in sorted(self._broken.items())
        ]

    def _read(self, path: Path) -> None:
        if path not in self._templates:
            self._request.claimed.add(path)
            try:
                self._templates[path] = self._sources.template(path)
            except InputError as error:
                self._broken[path] = error

    def _read_templates(self) -> None:
        for path in self._candidates.bicep:
            self._read(path)
        sources = defaultdict(list)
        for path in self._templates:
            sources[path.parent].append(path)
        for path in self._candidates.templates:
            is_compiled = '"_generator"' in self._workspace.head(path)
            if is_compiled and path.with_suffix(".bicep") in self._templates:
                self._request.claimed.add(path)
                self._compiled_from[path] = path.with_suffix(".bicep")
            elif self._is_template(path):
                self._read(path)
                if is_compiled and path in self._templates:
                    self._drop_if_compiled_from(path, sources[path.parent])

    def _is_template(self, path: Path) -> bool:
        from scanner.collectors.arm.reader import is_template

        try:
            document = self._sources.document(path)
        except InputError as error:
            return isinstance(error, LimitError) or path not in self._candidates.doubtful
        if parameter_section(document) is not None:
            self._candidates.parameters.append(path)
        return is_template(document)

    def _drop_if_compiled_from(self, path: Path, sources: list[Path]) -> None:
        """The compiler's output under another name, such as azuredeploy.json beside main.bicep."""
        compiled = self._templates[path]
        for source in sources:
            if compiled.compiled and outline(self._templates[source]) == outline(compiled):
                self._compiled_from[path] = source
                del self._templates[path]
                return

    def _add_parameter_files_beside_named(self) -> None:
        """Naming a template means deploying it as its folder does."""
        near, scanned = self._unscanned, set(self._request.files)
        for folder in sorted({path.parent for path in self._request.named & self._templates.keys()}):
            with suppress(InputError):
                for path in self._workspace.list_folder(folder):
                    if path not in scanned and path.suffix.lower() in (
                        ".bicep",
                        ".bicepparam",
                        *JSON_SUFFIXES,
                    ):
                        near.add(path, self._request)
        for path in near.bicep_parameters:
            using = self._using(path)
            if using and self._sources.beside(path, using) in self._templates:
                self._variants[self._sources.beside(path, using)].append(path)

    def _using(self, path: Path) -> str | None:
        try:
            return self._sources.template(path).using
        except InputError:
            match = _USING.search(self._workspace.head(path))
            return match[1] if match else None

    def _pair_bicep_parameters(self) -> None:
        for path in self._candidates.bicep_parameters:
            self._request.claimed.add(path)
            try:
                self._pair_bicep(path)
            except InputError as error:
                self._broken[path] = error

    def _pair_bicep(self, path: Path) -> None:
        using = self._using(path)
        if using is None or using.startswith(REGISTRY_SCHEMES):
            parameters = self._sources.template(path)
            if using:
                self._templates[path] = calling(using, parameters)
            return
        target = self._compiled_from.get(self._sources.beside(path, using), self._sources.beside(path, using))
        if not self._workspace.is_file(target):
            raise InputError(
                f"the template '{using}' is not in the repository", self._workspace.name(path), 1
            )
        self._read(target)
        self._variants[target].append(path)

    def _pair_json_parameters(self, roots: set[Path]) -> None:
        by_folder: defaultdict[Path, dict[Path, set[str] | None]] = defaultdict(dict)
        for path in (*self._unscanned.bicep, *self._unscanned.templates, *self._broken):
            by_folder[path.parent][path] = None
        for path, template in self._templates.items():
            by_folder[path.parent][path] = set(template.parameters)
        for path, source in self._compiled_from.items():
            by_folder[path.parent][path] = set(self._templates[source].parameters)
        doubtful = self._candidates.doubtful | self._unscanned.doubtful
        for path in (*self._candidates.parameters, *self._unscanned.parameters):
            near = {
                t: names
                for folder in path.parents[:3]
                for t, names in by_folder[folder].items()
                if t.suffix != ".bicepparam"
            }
            self._pair(path, near, roots, path in doubtful)

    def _pair(self, path: Path, near: dict[Path, set[str] | None], roots: set[Path], doubtful: bool) -> None:
        error = None
        try:
            document = self._sources.document(path)
            if parameter_section(document) is None and doubtful:
                return
        except InputError as caught:
            document, error = None, caught
        paired = owners(path, document, near, roots)
        found = {self._compiled_from.get(t, t) for t in paired} & self._templates.keys()
        if not found and path in self._request.named and document is not None:
            found = self._owners_on_disk(path, document)
        if not found and not paired and path not in self._unscanned.parameters:
            found = self._owners_far_off(path, document, near, roots)
        for template in found:
            if path.with_suffix(".bicepparam") not in self._variants[template]:
                self._variants[template].append(path)
        if found:
            self._request.claimed.add(path)
        elif (
            error and path not in self._unscanned.parameters and (not doubtful or path in self._request.named)
        ):
            self._request.claimed.add(path)
            self._broken[path] = error

    def _owners_far_off(
        self, path: Path, document: object, near: Iterable[Path], roots: set[Path]
    ) -> set[Path]:
        # A file beside templates that it does not fit is stale, and not meant for a stranger.
        if all(template.parent != path.parent for template in near):
            declared = {root: set(self._templates[root].parameters) for root in roots}
            if owner := distant_owner(path, document, declared):
                return {owner}
        if parameter_section(document) and path not in self._request.named:
            self._unpaired.append(path)
        return set()

    def _owners_on_disk(self, path: Path, document: object) -> set[Path]:
        """A parameter file that was named without its template."""
        near = Candidates()
        declared: dict[Path, set[str] | None] = {}
        with suppress(InputError):
            for sibling in self._workspace.list_folder(path.parent):
                if sibling != path and sibling.suffix.lower() in (".bicep", *JSON_SUFFIXES):
                    near.add(sibling, self._request)
        for template in near.bicep + [t for t in near.templates if t.with_suffix(".bicep") not in near.bicep]:
            with suppress(InputError):
                declared[template] = set(self._sources.template(template).parameters)
        found = set(owners(path, document, declared, set(declared)))
        for template in found:
            self._read(template)
        return found

    def _calls(self, path: Path, template: Template) -> list[Path]:
        declarations = list(template.declarations())
        called = {
            self._sources.beside(path, reference)
            for d in declarations
            if (reference := d.module_path or relative_path(d))
        }
        if any(has_link(declaration) for declaration in declarations):
            # A link is computed, so only evaluation tells where it leads.
            deployed = Plan(template, self._sources).evaluate(()).deployed
            called |= {Path(os.path.normpath(self._workspace.cwd / file)) for file in deployed} - {path}
        return sorted(called & self._templates.keys())

    def _uncalled(self, calls: dict[Path, list[Path]]) -> set[Path]:
        called = {module for modules in calls.values() for module in modules}
        imported = {
            self._sources.beside(p, entry.path)
            for p, t in self._templates.items()
            for entry in t.imports.values()
        }
        libraries = {path for path in imported & calls.keys() if not self._templates[path].resources}
        roots = calls.keys() - called - libraries
        reached = set(_reachable(roots, calls)) | libraries
        for path in sorted(calls):  # files that only call one another
            if path not in reached:
                roots.add(path)
                reached.update(_reachable([path], calls))
        return roots

    def _plan(self, path: Path, modules: dict[str, list[str]]) -> Plan:
        request, declared = self._request, self._templates[path].parameters
        variables = {name: value for name, value in request.variables.items() if name.lower() in declared}
        request.used_variables.update(variables)
        chosen = [file for file in request.var_files if self._applies(file, path)]
        request.used_var_files.update(chosen)
        variants = [chosen] if chosen else [[file] for file in sorted(set(self._variants[path]))]
        return Plan(
            self._templates[path],
            self._sources,
            list(variants),
            variables,
            request.environment,
            modules,
            request.bounded,
        )

    def _applies(self, file: Path, root: Path) -> bool:
        """Whether a --var-file is meant for this root. One that cannot be read may be meant for any."""
        name = file.name.lower()
        if name.endswith((".tfvars", ".tfvars.json")):
            return False
        try:
            if name.endswith(".bicepparam"):
                template = self._sources.template(file)
                if template.using:
                    return self._sources.beside(self._workspace.cwd / file, template.using) == root
                names: Iterable[str] = template.assignments
            else:
                section = parameter_section(self._sources.document(file))
                if section == {}:
                    self._request.used_var_files.add(file)
                names = section or ()
        except InputError:
            return name.endswith((".bicepparam", *JSON_SUFFIXES))
        return any(key.lower() in self._templates[root].parameters for key in names)


def _reachable(starts: Iterable[Path], calls: dict[Path, list[Path]]) -> Iterator[Path]:
    seen, pending = set(starts), list(starts)
    while pending:
        yield (path := pending.pop())
        pending += (fresh := [module for module in calls[path] if module not in seen])
        seen.update(fresh)

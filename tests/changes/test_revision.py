import subprocess

import pytest

from tests.support.inputs import terraform
from tests.support.sources import bicep_nsg, terraform_nsg, terraform_rule

POLICY = "nsg-open-management-port"


def against(project, *more, base="main"):
    return project.scan("--base", base, "--select", POLICY, *more)


def new_findings(run):
    return [
        (r["resource"]["name"], r["location"]["file"], r["location"]["line"])
        for r in run.results(status="fail")
    ]


@pytest.fixture
def repository(project):
    project.write("infra/main.bicep", bicep_nsg("old", 22) + bicep_nsg("web", 443, symbol="web"))
    project.commit()
    project.git("checkout", "-q", "-b", "change")
    return project


def test_old_findings_never_block_and_nothing_is_touched(repository):
    index = (repository.path / ".git/index").read_bytes()
    run = against(repository)
    assert (run.code, run.results()) == (0, [])
    assert (repository.path / ".git/index").read_bytes() == index
    assert repository.git("status", "--porcelain") == ""


def test_a_new_finding_is_on_the_changed_line(repository):
    repository.edit("infra/main.bicep", "Range: '443'", "Range: '3389'")
    run = against(repository)
    assert run.code == 1
    assert new_findings(run) == [
        ("web", "infra/main.bicep", repository.line_of("infra/main.bicep", "'3389'"))
    ]


def test_a_second_port_is_worse_and_a_closed_one_is_fixed(repository):
    repository.write("infra/main.bicep", bicep_nsg("old", 22, 3389))
    run = against(repository)
    ((name, _, line),) = new_findings(run)
    assert (name, line >= repository.line_of("infra/main.bicep", "port-3389") - 1) == ("old", True)
    repository.write("infra/main.bicep", bicep_nsg("old", 443))
    assert [result["resource"]["name"] for result in against(repository).json["comparison"]["fixed"]] == [
        "old"
    ]


@pytest.mark.parametrize("path", [".", "platform"])
def test_moved_lines_and_renamed_files_make_nothing_new(repository, path):
    repository.edit("infra/main.bicep", "resource nsg", "\n\n// moved\nresource renamed")
    repository.git("mv", "infra", "platform")
    repository.git("mv", "platform/main.bicep", "platform/network.bicep")
    run = against(repository, path)
    assert (run.code, run.json["comparison"]["fixed"]) == (0, [])


def test_a_copy_of_a_failing_root_is_new(repository):
    repository.write("copy/main.bicep", bicep_nsg("old", 22))
    assert [file for _, file, _ in new_findings(against(repository))] == ["copy/main.bicep"]


def test_a_finding_in_an_untouched_file_points_at_the_changed_value(project):
    project.write("main.tf", terraform_nsg("web") + terraform_rule("web", 22, "var.admins"))
    project.write("variables.tf", 'variable "admins" {\n  default = "10.0.0.0/8"\n}\n')
    project.commit()
    project.edit("variables.tf", "10.0.0.0/8", "*")
    assert new_findings(against(project)) == [("web", "variables.tf", 2)]


def test_what_landed_on_the_base_since_is_not_blamed_on_the_change(repository):
    repository.git("checkout", "-q", "main")
    repository.write("infra/main.bicep", bicep_nsg("old", 443))
    repository.commit()
    repository.git("checkout", "-q", "change")
    assert against(repository).code == 0


def test_ignored_variable_files_count_for_both_revisions(project):
    project.write("main.tf", 'variable "a" {}\n' + terraform_nsg("web") + terraform_rule("web", 22, "var.a"))
    project.write(".gitignore", "*.tfvars\n")
    project.write("terraform.tfvars", 'a = "*"\n')
    project.commit()
    assert (project.scan("--select", POLICY).code, against(project).code) == (1, 0)


def test_broken_syntax_is_incomplete_and_fixes_nothing(repository):
    repository.write("infra/main.bicep", "resource nsg {")
    run = against(repository)
    assert run.code in (2, 3)
    assert (run.json["comparison"]["fixed"], len(run.json["comparison"]["unverified"])) == ([], 1)


def test_added_waivers_and_config_changes_are_listed(repository):
    repository.edit("infra/main.bicep", "resource nsg", f"// aiscan:ignore {POLICY} lab only\nresource nsg")
    repository.write("aiscan.yaml", "ignore: [vm-backup]\n")
    comparison = against(repository).json["comparison"]
    assert [waiver["reason"] for waiver in comparison["added_waivers"]] == ["lab only"]
    assert comparison["config_changes"] == ["ignore: vm-backup (was not set)"]


def test_a_shallow_clone_is_told_the_fix(repository, tmp_path, monkeypatch):
    repository.commit()
    subprocess.run(
        ["git", "clone", "-q", "--depth", "1", repository.path.as_uri(), tmp_path / "s"], check=True
    )
    assert "git knows no revision 'nope'" in against(repository, base="nope").err
    monkeypatch.chdir(tmp_path / "s")
    run = against(repository, base="origin/main")
    assert run.code == 2
    assert "fetch-depth: 0" in run.err


def test_a_baseline_does_the_same_without_git(project):
    project.write("main.bicep", bicep_nsg("old", 22))
    project.scan("--write-baseline", "baseline.json")
    stored = (project.path / "baseline.json").read_bytes()
    project.write("main.bicep", "\n\n" + bicep_nsg("old", 22))
    assert project.scan("--baseline", "baseline.json", "--write-baseline", "baseline.json").code == 0
    assert (project.path / "baseline.json").read_bytes() == stored
    project.write("main.bicep", bicep_nsg("old", 22, 3389))
    assert project.scan("--baseline", "baseline.json").statuses(POLICY) == {"old": "fail"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{", "baseline.json:1:2: invalid JSON"),
        ("[]", "this is not an aiscan-baseline file"),
        ('{"format": "aiscan-baseline", "version": 9}', "reads format version 1, not 9"),
        ('{"format": "aiscan-baseline", "version": 1, "gpus": {}, "findings": [{}]}', "damaged"),
    ],
)
def test_a_bad_baseline_is_refused(project, text, complaint):
    project.write("main.bicep", bicep_nsg("old", 22))
    project.write("baseline.json", text)
    run = project.scan("--baseline", "baseline.json")
    assert (run.code, complaint in run.err) == (2, True)


def test_a_loaded_file_of_any_kind_is_part_of_the_earlier_revision(project):
    project.write("main.bicep", bicep_nsg("web", 22, source="${loadTextContent('source.md')}"))
    project.write("source.md", "*")
    project.commit()
    assert (project.scan("--select", POLICY).code, against(project).code) == (1, 0)


@pytest.mark.parametrize(("story", "code"), [("added", 1), ("renamed", 0), ("ignored", 0)])
def test_a_var_file_counts_in_the_past_only_if_it_was_there(project, story, code):
    opens = 'from = "*"\n'
    source = terraform().replace('source_address_prefix = "*"', "source_address_prefix = var.from")
    project.write("tf/main.tf", f'variable "from" {{ default = "10.0.0.0/8" }}\n{source}')
    project.write(".gitignore", "prod.tfvars" if story == "ignored" else "")
    project.write("old.tfvars", opens if story == "renamed" else "")
    project.commit()
    project.git("checkout", "-q", "-b", "change")
    if story == "renamed":
        project.git("mv", "old.tfvars", "prod.tfvars")
    project.write("prod.tfvars", opens)
    assert against(project, "tf", "--var-file=prod.tfvars").code == code

"""Writing a snapshot and reading it back, however it was saved since."""

import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scanner.collectors.snapshot.coverage import uncollected
from scanner.collectors.snapshot.recording import BlindSpot, Recording, TypeReading
from scanner.collectors.snapshot.redaction import redact
from scanner.collectors.snapshot.writer import save_snapshot
from scanner.files import limits
from scanner.model.errors import InputError, LimitError
from scanner.model.estate import Gap
from scanner.model.values import Cause
from tests.support.azure_server.builders import SUBSCRIPTION, resource, storage_account

STORAGE = "microsoft.storage/storageaccounts"
BLOBS = f"{STORAGE}/blobservices"


@pytest.fixture
def saved(tmp_path):
    def saved(name="saved.json", at="2026-01-05T02:00:00Z", accounts=("denied", "modèles")):
        machine = resource("Microsoft.Compute/virtualMachines", "vm", {"userData": "c2VjcmV0"})
        redact(machine)
        documents = [machine, *map(storage_account, accounts)]
        recording = Recording(
            at, {SUBSCRIPTION: "AI"}, {STORAGE: TypeReading(), BLOBS: TypeReading((STORAGE,))}
        )
        recording.documents = documents
        recording.blind_spots = [BlindSpot(BLOBS, documents[1]["id"].lower(), "denied")]
        recording.gaps = [Gap("denied", documents[1]["id"], f"denied at {at}")]
        save_snapshot(recording, tmp_path / name, name)
        return (tmp_path / name).read_bytes(), recording

    return saved


def test_round_trip_with_lines_coverage_and_gaps(saved, load):
    data, recording = saved()
    (estate,) = load({"saved.json": data})
    machine, denied, fine = estate.resources
    lines = data.decode().splitlines()
    assert [each.location.line for each in estate.resources] == list(recording.lines)
    assert all(lines[each.location.line - 1].startswith(f'{{"id":"{each.id}"') for each in estate.resources)
    assert machine.body["properties"]["userData"].cause is Cause.SECRET
    assert estate.coverage.doubt(BLOBS, denied.key).cause is Cause.UNREAD
    assert estate.coverage.doubt(BLOBS, fine.key) is None
    assert (estate.gaps, estate.collected_at) == (recording.gaps, recording.collected_at)


def test_gzip_by_extension_holds_the_same_bytes_every_time(saved):
    assert saved("a.json.gz")[0] == saved("b.json.gz")[0]
    assert gzip.decompress(saved("a.json.gz")[0]) == saved()[0]


RESAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16 with crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "indented and sorted": lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).encode(),
    "no indent": lambda text: json.dumps(json.loads(text), indent=0).encode(),
    "one line": lambda text: json.dumps(json.loads(text)).encode(),
    "half a surrogate pair": lambda text: text.replace('"AI"', r'"\ud83d"').encode(),
}


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_a_resaved_snapshot_reads_the_same(saved, load, resave):
    data = saved()[0]
    (expected,), (found,) = load({"a.json": data}), load({"b.json": resave(data.decode())}, named=False)
    assert [each.body for each in found.resources] == [each.body for each in expected.resources]


@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_lines_are_right_after_reformatting(saved, load, indent):
    text = json.dumps(json.loads(saved()[0]), indent=indent, ensure_ascii=False)
    for each in load({"a.json": text.encode()})[0].resources:
        assert each.id in text.splitlines()[each.location.line]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-40], r"a\.json:\d+.*ends too early"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "version 2.*upgrade"),
        (lambda data: data.replace(b'"blindSpots"', b'"spots"'), "'blindSpots' is missing"),
        (lambda data: gzip.compress(data)[:-9], "gzip data is damaged"),
        (lambda data: data.replace(b'"AI"', b"[" * 5000 + b"]" * 5000), "nested"),
        (lambda data: data.replace(b'"AI"', b"[[]," * 200 + b"1" + b"]" * 200), "nested"),
    ],
)
def test_damage_is_named(saved, load, damage, cause):
    with pytest.raises(InputError, match=cause):
        load({"a.json": damage(saved()[0])})


def test_gzip_expansion_is_limited(saved, load, monkeypatch):
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", limits.MIB)
    with pytest.raises(LimitError, match="unpacks to more"):
        load({"a.json.gz": gzip.compress(saved()[0] + b" " * limits.MIB)})


@pytest.mark.parametrize("path", [b'["gone","userData"]', b"[2]"])
def test_a_damaged_resource_is_a_gap_and_absence_is_then_unknown(saved, load, path):
    (estate,) = load({"a.json": saved()[0].replace(b'["properties","userData"]', path)})
    assert [each.name for each in estate.resources] == ["denied", "modèles"]
    assert any("do not fit" in gap.message and gap.location.line > 1 for gap in estate.gaps)
    assert estate.coverage.doubt(STORAGE, estate.resources[0].key) is not None


def test_one_damaged_file_leaves_the_others(saved, load):
    (estate,) = load({"a.json": saved()[0], "b.json": saved()[0][:-40]})
    assert (len(estate.resources), estate.gaps[-1].subject) == (3, "b.json")


def test_of_two_snapshots_of_one_subscription_the_newer_counts(saved, load):
    newer = saved(at="2026-02-01T00:00:00Z", accounts=["new"])[0]
    (estate,) = load({"a.json": saved()[0], "b.json": newer})
    assert [each.name for each in estate.resources] == ["vm", "new"]
    assert [(gap.kind, gap.blocking) for gap in estate.gaps] == [("superseded", False), ("denied", True)]


def test_types_that_the_snapshot_was_saved_without_are_a_gap(saved, load):
    (estate,) = load({"a.json": saved()[0]})
    assert uncollected(estate, [STORAGE, BLOBS]) == []
    assert (
        "microsoft.keyvault/vaults" in uncollected(estate, [STORAGE, "microsoft.keyvault/vaults"])[0].message
    )


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_any_value_in_any_place_gives_an_estate_or_a_message(saved, load, data):
    holder = content = json.loads(saved()[0])
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 3))):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, 7, "", "x", [], [None], {}, {"id": 1}]))
    try:
        assert len(load({"a.json": json.dumps(content).encode()})) == 1
    except InputError as error:
        assert error.file == "a.json"

import json
import random
import shlex
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from personagraph.cli import main
from personagraph.datasets import DATASETS, DataFile, Dataset, locate
from personagraph.datasets.download import download
from personagraph.errors import DatasetError
from personagraph.research.personaext_folds import FOLD_FILES

PETS = {"names.txt": b"Rex\r\nMinou\r\n", "part/ages.txt": b"3\n11\n" * 1000}
AGES = "/ana/pets/c0ffee/part/ages.txt"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path not in self.server.files:
            self.send_error(404)
            return
        content = self.server.files[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if self.path == self.server.cut_short else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.cut_short = {}, [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def run(server, data, monkeypatch, capsys):
    """Run `datasets download` against the server. Gives the exit status, standard output and standard error."""

    def run(*arguments):
        options = ["--mirror", server.url + "/", "--data", str(data)]
        monkeypatch.setattr(sys, "argv", ["personagraph", "datasets", "download", *options, *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def pets(server, monkeypatch):
    """A made-up set, in the table and on the server."""
    files = tuple(DataFile(name, f"ana/pets/c0ffee/{name}", sha256(PETS[name]).hexdigest()) for name in PETS)
    monkeypatch.setitem(DATASETS, "pets", Dataset("pets", "Names and ages", "Ana 2026", "CC0", 0.1, files))
    server.files |= {f"/{file.source}": PETS[file.name] for file in files}


@pytest.fixture
def personaext(server, monkeypatch):
    """Made-up rows in PersonaExt's place. Gives the files that they merge into."""
    rows = [
        json.dumps({"triplets": [{"tokens": [word], "label": relation}]}).encode() + b"\n"
        for relation, word in [("diet", "vegan"), ("diet", "keto"), ("have_pet", "cat"), ("own", "boat")]
    ]
    folds = {name.split("/")[0]: {"dev": ["own"], "test": ["diet", "have_pet"]} for name in FOLD_FILES}
    folds["unseen_5_seed_3"] = {"dev": ["have_pet"], "test": ["own"]}
    merged = {"rows.jsonl": b"".join(rows), "folds.json": json.dumps(folds, indent=1).encode()}
    canonical = merged | {"rows.jsonl": b"".join(sorted(rows))}
    real = DATASETS["personaext"]
    files = tuple(replace(file, sha256=sha256(canonical[file.name]).hexdigest()) for file in real.files)
    monkeypatch.setitem(DATASETS, "personaext", replace(real, files=files))
    publish_folds(server, rows, folds)
    return merged


def publish_folds(server, rows, folds):
    by_relation = defaultdict(list)
    for row in rows:
        by_relation[json.loads(row)["triplets"][0]["label"]].append(row)
    source = DATASETS["personaext"].files[0].source
    for fold, parts in folds.items():
        for part, relations in parts.items():
            content = b"".join(row for relation in relations for row in by_relation[relation])
            server.files[f"/{source}/{fold}/{part}.jsonl"] = content


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_download_gives_the_files_and_shows_terms_credit_and_progress(run, pets, data):
    status, output, errors = run("pets")
    assert (status, output) == (0, "")
    assert contents(locate("pets", data)) == PETS
    for text in ("Credit: Ana 2026", "Terms: CC0", "100%", f"Ready in {data / 'pets'}"):
        assert text in errors


@pytest.mark.parametrize("name", ["pets", "personaext"])
def test_a_second_download_makes_no_request(run, pets, personaext, server, name):
    run(name)
    server.requests.clear()
    status, _, errors = run(name)
    assert (status, server.requests) == (0, [])
    assert DATASETS[name].terms in errors


def test_the_cache_is_the_default_folder(pets, server, tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    folder = download(DATASETS["pets"], None, server.url)
    assert folder.is_relative_to(tmp_path)
    assert contents(locate("pets", None)) == PETS


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        pytest.param(lambda server: server.files.update({AGES: b"4\n"}), "fails its checksum", id="wrong checksum"),
        pytest.param(lambda server: server.files.pop(AGES), "404 Not Found", id="not found"),
        pytest.param(lambda server: setattr(server, "cut_short", AGES), "the download failed", id="interrupted"),
    ],
)
def test_a_failed_download_leaves_no_bad_file_and_can_be_resumed(run, pets, server, data, spoil, cause):
    spoil(server)
    status, _, errors = run("pets")
    assert status == 1
    assert f"error: {server.url}{AGES}: " in errors
    assert cause in errors
    assert contents(data / "pets") == {"names.txt": PETS["names.txt"]}
    with pytest.raises(DatasetError, match=r"ages\.txt is missing"):
        locate("pets", data)

    server.files[AGES], server.cut_short, server.requests = PETS["part/ages.txt"], None, []
    assert run("pets")[0] == 0
    assert server.requests == [AGES]
    assert contents(data / "pets") == PETS


def test_a_changed_file_is_named_and_kept(run, pets, data):
    run("pets")
    (data / "pets/names.txt").write_text("my own names")
    status, _, errors = run("pets")
    assert status == 1
    assert "names.txt differs from the published file" in errors
    assert (locate("pets", data) / "names.txt").read_text() == "my own names"


@pytest.mark.parametrize("name", ["dialog-re", "msc-labelled"])
def test_an_unknown_name_stops_everything_and_lists_the_names(run, pets, server, name):
    status, _, errors = run("pets", name)
    assert (status, server.requests) == (1, [])
    assert f"unknown data set '{name}'. Choose from: convai2, ddrel, dialogre," in errors


@pytest.mark.parametrize("mirror", ["", "my mirror", "http://"])
def test_a_mirror_must_be_a_web_address(run, pets, mirror):
    status, _, errors = run("pets", "--mirror", mirror)
    assert status == 1
    assert "is not a full http:// or https:// address" in errors


def test_with_no_name_the_sets_are_listed_and_nothing_is_downloaded(run, server, data):
    status, output, errors = run()
    assert (status, server.requests, data.exists()) == (0, [], False)
    assert all(dataset.terms in output for dataset in DATASETS.values())
    assert "dialogre (3.8 MB)" in output
    assert "--all (57 MB)" in errors


def test_a_missing_extra_gives_its_install_command(server, data):
    program = "import sys; sys.modules['pooch'] = None; from personagraph.cli import main; main()"
    arguments = ["datasets", "download", "msc", "--mirror", server.url, "--data", data]
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("error: pooch is not installed")
    assert "pip install '.[train]'" in result.stderr


def test_locate_gives_the_command_for_a_missing_set(data):
    with pytest.raises(DatasetError) as error:
        locate("msc", data)
    command = shlex.split(str(error.value).partition("Run: ")[2])
    assert command == ["personagraph", "datasets", "download", "msc", "--data", str(data)]
    assert not data.exists()


def test_personaext_is_merged_from_its_folds(run, personaext, server, data):
    assert run("personaext")[0] == 0
    assert len(server.requests) == 30
    assert contents(data / "personaext") == personaext


@pytest.mark.parametrize("seed", range(3))
def test_personaext_passes_its_checksum_in_any_order_of_rows(run, personaext, server, data, seed):
    shuffle = random.Random(seed).shuffle
    for path, content in server.files.items():
        shuffle(rows := content.splitlines())
        server.files[path] = b"\n".join(rows)
    assert run("personaext")[0] == 0
    merged = (data / "personaext/rows.jsonl").read_bytes()
    assert sorted(merged.splitlines()) == sorted(personaext["rows.jsonl"].splitlines())


@pytest.mark.parametrize(
    "content", [b"", b"<html>Sign in</html>", b"\xff", b"{}", b"[]", b'{"triplets": [{"label": "own"}]}']
)
def test_personaext_with_one_wrong_fold_is_refused(run, personaext, server, data, content):
    server.files[min(server.files)] = content
    status, _, errors = run("personaext")
    assert status == 1
    assert "fails its checksum" in errors
    assert contents(data) == {}


def test_all_gives_the_real_sets_byte_for_byte(run, server, data, shared):
    copies = {name: contents(shared / "data" / name) for name in DATASETS}
    for name in DATASETS.keys() - {"personaext"}:
        server.files |= {f"/{file.source}": copies[name][file.name] for file in DATASETS[name].files}
    rows, folds = copies["personaext"]["rows.jsonl"], copies["personaext"]["folds.json"]
    publish_folds(server, rows.splitlines(keepends=True), json.loads(folds))

    assert run("--all")[0] == 0
    assert [name for name in DATASETS if contents(locate(name, data)) != copies[name]] == []

"""Run extract, report and Memory, as installed for this Python, in an empty folder and without a network.

ENVIRONMENT/bin/python scripts/check_offline.py
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

UNSHARE = ["unshare", "--net", "--map-root-user"]
# A namespace makes a connection fail, which a library may hide. This makes the attempt itself fatal.
AUDIT_HOOK = """
import os, sys

def refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.getaddr", "socket.gethostby", "socket.getnameinfo")):
        print("tried to use the network:", event, arguments, file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse)
"""
REMEMBER = """
from personagraph import Memory

with Memory("people.db") as memory:
    for text in ("I live in Denver.", "I moved to Portland."):
        memory.add([{"role": "user", "content": text}], user_id="u42")
with Memory("people.db") as memory:
    print(memory.context(user_id="u42"))
"""


def can_unshare() -> bool:
    return bool(shutil.which("unshare")) and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def check(folder: Path, isolation: list[str]) -> None:
    home = folder / "home"
    home.mkdir()
    (folder / "sitecustomize.py").write_text(AUDIT_HOOK)
    (folder / "chat.txt").write_text("Ana: Hi. I'm a nurse.\n")
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(folder)}

    def run(program: str, *arguments: str) -> str:
        command = [*isolation, Path(sysconfig.get_path("scripts"), program), *arguments]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True)

    facts = json.loads(run("personagraph", "extract", "chat.txt", "--format", "jsonl"))["facts"]
    assert ("Ana", "nurse") in {(fact["subject"], fact["object"]) for fact in facts}, facts

    run("personagraph", "report", "chat.txt", "-o", "people.html")
    assert "a nurse." in (folder / "people.html").read_text("utf-8")

    context = run("python", "-c", REMEMBER)
    assert context == "[memory | user lives in Portland]\n", context

    # No hook sees native code, but its telemetry, such as ONNX Runtime's, keeps a device id and a queue here.
    kept = [str(file.relative_to(home)) for file in home.rglob("*") if file.is_file()]
    assert not kept, f"files were left in the home folder: {kept}"


def main() -> None:
    assert find_spec("torch") is None, "torch is installed"
    assert Path(find_spec("personagraph").origin).is_relative_to(sys.prefix), "the package is not in this environment"
    isolation = UNSHARE if can_unshare() else []
    with TemporaryDirectory() as folder:
        check(Path(folder), isolation)
    guards = "an audit hook" + " and an empty network namespace" * bool(isolation)
    print(f"extract, report and Memory ran without torch, under {guards}")


if __name__ == "__main__":
    main()

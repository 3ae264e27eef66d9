"""Check a wheel's size and contents: python scripts/check_wheel.py WHEEL"""

import sys
from pathlib import Path
from zipfile import ZipFile

MAX_MEGABYTES = 100  # PyPI's limit
SOURCE = Path(__file__).parents[1] / "src"


def main(wheel: Path) -> None:
    megabytes = wheel.stat().st_size / 1e6
    if megabytes >= MAX_MEGABYTES:
        sys.exit(f"{wheel.name} has {megabytes:.0f} MB, over the limit of {MAX_MEGABYTES}")
    with ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    # Labelled conversations are kept as .txt and .jsonl, and checkpoints as .pt.
    if strays := [name for name in names if name.endswith((".txt", ".jsonl", ".pt")) or not (SOURCE / name).exists()]:
        sys.exit(f"{wheel.name} holds files that are not the package's: {', '.join(strays)}")
    print(f"{wheel.name}: {megabytes:.1f} MB, {len(names)} files, no corpus")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

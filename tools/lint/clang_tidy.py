"""Runs clang-tidy on a build's sources, several to a translation unit.

Most of clang-tidy's time goes to the libraries' headers, which a unit parses once. If a unit fails, for a
finding or because its sources do not go together, each of them is checked alone, and only that counts.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_SOURCES = 12  # so that a unit that fails costs little
# What a line that is not indented defines: a type, or else a function or a constant.
DEFINED = re.compile(r"^(?:(?:struct|class|enum class|enum) (\w+)|\w[^=({\n]* (\w+)(?: =|[({]))", re.M)
ALIAS = re.compile(r"^ *(?:using [\w:]*::(\w+);|namespace (\w+) =)", re.M)


@dataclass
class Unit:
    """Sources of one folder that are compiled alike."""

    folder: Path
    directory: str
    command: list[str]
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def command_of(entry: dict[str, str]) -> list[str]:
    """Without the source, the object and the level of optimisation."""
    words = shlex.split(entry["command"])
    return [word for word in words[: words.index("-o")] if not word.startswith("-O")]


def group(entries: list[dict[str, str]]) -> list[Unit]:
    units: list[Unit] = []
    for entry in entries:
        source, command = Path(entry["file"]), command_of(entry)
        text = source.read_text()
        names = {"".join(found) for found in DEFINED.findall(text)}
        names -= set(re.findall(r"^(?:using|namespace) (\w+)", text, re.M))
        # clang-tidy looks for unused aliases only in a unit's own file.
        alone = any(len(re.findall(rf"\b{''.join(found)}\b", text)) == 1 for found in ALIAS.findall(text))
        fitting = (
            unit
            for unit in units
            if (unit.folder, unit.command) == (source.parent, command)
            and len(unit.sources) < MOST_SOURCES
            and not (alone or unit.names & names)
        )
        if (unit := next(fitting, None)) is None:
            units.append(unit := Unit(source.parent, entry["directory"], [] if alone else command))
        unit.sources.append(source)
        unit.names |= names
    return sorted(units, key=lambda unit: -len(unit.sources))


def write_unit(unit: Unit, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(f'#include "{one}"  // NOLINT(bugprone-suspicious-include)\n' for one in unit.sources)
    )


def check(unit: Unit, path: Path, build: Path) -> bool:
    tidy = ["clang-tidy", "--quiet"]
    if len(unit.sources) > 1:
        write_unit(unit, path)
        together = subprocess.run(
            [*tidy, path, "--", *unit.command[1:]], cwd=unit.directory, capture_output=True
        )
        if together.returncode == 0:
            return True
        print(f"{path} fails, so its sources are checked one by one", flush=True)
    done = subprocess.run([*tidy, "-p", build, *unit.sources], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("only", type=Path, nargs="*", help="files or folders; by default all")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    call = parser.parse_args()
    build, wanted = call.build.resolve(), [path.resolve() for path in call.only] or [ROOT]
    entries = json.loads((build / "compile_commands.json").read_text())
    units = group([entry for entry in entries if any(map(Path(entry["file"]).is_relative_to, wanted))])
    if not units:
        parser.error(f"{build} compiles none of these sources")

    # Units lie below copies of their sources' settings. Only in a path with this word does the analyser
    # follow the sources that a file includes.
    mirror = build / "UnifiedSource"
    shutil.rmtree(mirror, ignore_errors=True)
    for folder in {above for unit in units for above in (unit.folder, *unit.folder.parents)}:
        if folder.is_relative_to(ROOT) and (folder / ".clang-tidy").exists():
            (mirror / folder.relative_to(ROOT)).mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / ".clang-tidy", mirror / folder.relative_to(ROOT))
    paths = [mirror / unit.folder.relative_to(ROOT) / f"{number}.cpp" for number, unit in enumerate(units)]
    with ThreadPoolExecutor(call.jobs) as pool:
        passed = list(pool.map(check, units, paths, [build] * len(units)))
    print(f"clang-tidy checked {sum(len(unit.sources) for unit in units)} sources in {len(units)} units")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

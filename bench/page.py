"""Puts a benchmark's output into a page. usage: page.py PAGE.md NAME COMMAND..."""

import re
import subprocess
import sys
from pathlib import Path


def replace_section(page: str, name: str, text: str) -> str:
    begin, end = f"<!-- {name} writes from here -->", f"<!-- {name} writes to here -->"
    changed, count = re.subn(
        f"{re.escape(begin)}.*?{re.escape(end)}",
        lambda _: f"{begin}\n\n{text.strip()}\n\n{end}",
        page,
        flags=re.DOTALL,
    )
    if count != 1:
        raise ValueError(f"the page needs one `{begin}` with a `{end}` behind it")
    return changed


def main() -> int:
    page, name, command = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
    replace_section(page.read_text(), name, "")  # fails before the wait
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, end="")
    if done.returncode == 0:
        page.write_text(replace_section(page.read_text(), name, done.stdout))
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())

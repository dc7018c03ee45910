"""What the tests share."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("ZECKON_PROGRAM", ROOT / "target/debug/zeckon")).absolute()

Program = Callable[..., list[dict[str, Any]] | None]


def as_option(keyword: str, value: object) -> str:
    flag = "--from" if keyword == "start" else "--" + keyword.replace("_", "-")
    if value is True:
        return flag
    return f"{flag}={','.join(map(str, value)) if isinstance(value, list | tuple) else value}"


@pytest.fixture
def program() -> Program:
    """Runs a command with keywords as its options. It gives the records, or None if the request is refused."""

    def run(*arguments: object, **keywords: object) -> list[dict[str, Any]] | None:
        options = [as_option(keyword, value) for keyword, value in keywords.items()]
        command = [str(PROGRAM), *map(str, arguments), *options, "--format=json"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        assert ran.returncode in (0, 2), ran.stderr
        return json.loads(ran.stdout) if ran.returncode == 0 else None

    return run


@pytest.fixture(autouse=True)
def _in_an_empty_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)

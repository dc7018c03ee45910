# shellcheck shell=bash
# To be sourced at the root: puts pytest, ruff, mypy and what the tests import on the PATH, in an environment of their own.
tools=${CARGO_TARGET_DIR:-$PWD/target}/python/tools
if ! cmp -s pyproject.toml "$tools/pyproject.toml"; then
  python3 -m venv "$tools"
  "$tools/bin/python" -m pip install --quiet 'pip>=25.1'
  "$tools/bin/python" -m pip install --quiet --no-compile --group test
  cp pyproject.toml "$tools"
fi
PATH=$tools/bin:$PATH

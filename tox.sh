#!/bin/sh
# Runs tox, first installing it under .tox/. It needs only Python and pip.
set -eu
cd "$(dirname "$0")"

python=${PYTHON:-python3}
"$python" -c 'import sys; sys.version_info >= (3, 11) or sys.exit("gradsmith needs Python 3.11 or later; set PYTHON to one")'

# `pip --target` works where the system's Python is externally managed, and where it lacks `venv`.
home=$PWD/.tox/.tox-$("$python" -c 'import sys; print(sys.implementation.cache_tag)')
if [ ! -d "$home" ]; then
    rm -rf "$home.partial"
    "$python" -m pip install --quiet --disable-pip-version-check --no-user --target "$home.partial" 'tox>=4.21,<5'
    mv "$home.partial" "$home"
fi
exec "$python" -c 'import sys; sys.path[0] = sys.argv.pop(1); from tox.run import run; run()' "$home" "$@"

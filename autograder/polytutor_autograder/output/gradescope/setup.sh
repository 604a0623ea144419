#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. Ubuntu's own Python may be too old.
set -euo pipefail
cd /autograder/source

apt-get update
apt-get install -y python3-venv libseccomp2
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv

# Outside root's home, since students' code may be run as another user.
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python "$(cat python-version.txt)" /opt/polytutor
/opt/uv/bin/uv pip install --python /opt/polytutor --compile-bytecode -r requirements.txt

#!/bin/sh
# Installs Keyplan for this user, or under the prefix given as an argument.
set -eu
prefix=${1:-$HOME/.local}
here=$(dirname "$0")
mkdir -p "$prefix"
cp -R "$here/bin" "$here/share" "$prefix"
update-mime-database "$prefix/share/mime"
update-desktop-database "$prefix/share/applications"
echo "Installed $prefix/bin/keyplan. That folder must be on PATH for a double click to work."

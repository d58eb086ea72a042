#!/usr/bin/env bash
# Installs the system packages that a make target needs and that are missing.
# Usage: setup.sh build|test|bench|package|windows
set -euo pipefail

missing=()
program() { command -v "$1" >/dev/null || missing+=("${@:2}"); }
library() { pkg-config --exists "$1" 2>/dev/null || missing+=("${@:2}"); }
file() { compgen -G "$1" >/dev/null || missing+=("${@:2}"); }

if [[ $(uname) != Linux ]]; then
  # macOS and Windows bring their own windowing headers.
  if [[ $1 != build ]] && ! command -v redis-server >/dev/null; then
    echo "The tests need redis-server and PostgreSQL on PATH. Install them and try again." >&2
    exit 1
  fi
  exit 0
fi

program gcc gcc libc6-dev
program g++ g++
program pkg-config pkg-config
library gl libgl1-mesa-dev
for part in x11 xcursor xi xinerama xrandr xxf86vm; do library "$part" xorg-dev; done
library xkbcommon libxkbcommon-dev
library wayland-client libwayland-dev

if [[ $1 == test || $1 == bench ]]; then
  program redis-server redis-server
  program redis-cli redis-tools
  command -v nutcracker >/dev/null || file /usr/sbin/nutcracker nutcracker
  program Xvfb xvfb
  program xdotool xdotool
  file '/usr/lib*/*/dri/swrast_dri.so' libgl1-mesa-dri
  command -v initdb >/dev/null || file '/usr/lib/postgresql/*/bin/initdb' postgresql
fi
case $1 in
bench) file /usr/bin/time time ;;
package) program dpkg-deb dpkg && program xz xz-utils ;;
windows)
  program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
  program convert imagemagick
  program zip zip
  ;;
esac

((${#missing[@]})) || exit 0
mapfile -t missing < <(printf '%s\n' "${missing[@]}" | sort -u)
if ! command -v apt-get >/dev/null; then
  echo "Install your system's equivalents of these Debian packages, and try again: ${missing[*]}" >&2
  exit 1
fi
echo "Installing with apt-get: ${missing[*]}"
sudo=()
((EUID == 0)) || sudo=(sudo)
"${sudo[@]}" apt-get update -qq
"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null

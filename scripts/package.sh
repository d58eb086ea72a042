#!/usr/bin/env bash
# Writes packages to dist/, and changes nothing else in the tree.
# Usage, through make: package.sh package|windows|macos
set -euo pipefail
umask 022

id=app.keyplan.Keyplan
version=$(sed -n 's/^Version = "\(.*\)"/\1/p' FyneApp.toml)
stage=$(mktemp -d)
trap 'rm -rf "$stage" keyplan_windows.syso' EXIT
mkdir -p dist

fill() { sed -e "s/@VERSION@/$version/g" -e "s/@DATE@/$(date -u +%F)/" "$@"; }

# Homebrew keeps Go's licence above GOROOT, and Linux distributions elsewhere again. The
# Go project's own modules carry the same text.
go_licence() {
  local root file
  root=$(go env GOROOT)
  for file in "$root/LICENSE" "$root/../LICENSE" "$(go list -m -f '{{.Dir}}' golang.org/x/sys)/LICENSE"; do
    if [ -f "$file" ]; then
      cat "$file"
      return
    fi
  done
  echo "Go's licence was not found." >&2
  return 1
}

# completions writes the shells' scripts where they look for them, given the program and a share folder.
completions() {
  mkdir -p "$2"/{bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
  "$1" completion bash >"$2/bash-completion/completions/keyplan"
  "$1" completion zsh >"$2/zsh/vendor-completions/_keyplan"
  "$1" completion fish >"$2/fish/vendor_completions.d/keyplan.fish"
}

# notices prints the licences of the modules that are linked in, given the build's tags.
notices() {
  local module dir
  go list -deps -tags "$1" -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' . | sort -u |
    while read -r module dir; do
      printf '\n======== %s\n\n' "$module"
      find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
    done
  printf '\n======== %s\n\n' Go && go_licence
  printf '\n======== %s\n\n' 'Noto Sans Mono' && cat assets/fonts/OFL.txt
}

linux() {
  local root=$stage/root arch
  local usr=$root/usr
  arch=$(dpkg --print-architecture)
  go build -tags "$ALL_TAGS duckdb" -ldflags '-s -w' -o "$usr/bin/keyplan" .
  completions "$usr/bin/keyplan" "$usr/share"
  install -Dm644 "assets/linux/$id.desktop" -t "$usr/share/applications"
  install -Dm644 "assets/linux/$id.xml" -t "$usr/share/mime/packages"
  install -Dm644 assets/icon.svg "$usr/share/icons/hicolor/scalable/apps/$id.svg"
  install -Dm644 assets/icon.png "$usr/share/icons/hicolor/256x256/apps/$id.png"
  install -Dm644 README.md CHANGELOG.md -t "$usr/share/doc/keyplan"
  notices "$ALL_TAGS duckdb" >"$usr/share/doc/keyplan/NOTICES.txt"
  install -Dm644 docs/*.md -t "$usr/share/doc/keyplan/docs"
  mkdir -p "$usr/share/metainfo" "$root/DEBIAN"
  fill "assets/linux/$id.metainfo.xml" >"$usr/share/metainfo/$id.metainfo.xml"

  local glibc
  glibc=$(objdump -p "$usr/bin/keyplan" | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -1)
  fill -e "s/@ARCH@/$arch/" -e "s/@SIZE@/$(du -sk "$usr" | cut -f1)/" -e "s/@GLIBC@/$glibc/" assets/linux/control >"$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Zxz -z9 --build "$root" "dist/keyplan_${version}_$arch.deb"

  local name=keyplan-$version-linux-$arch
  mv "$usr" "$stage/$name"
  install assets/linux/install.sh "$stage/$name"
  tar --owner=0 --group=0 -C "$stage" -czf "dist/$name.tar.gz" "$name"
}

# DuckDB's Windows library needs a newer C runtime than mingw-w64 links by default, so it is left out.
windows() {
  convert assets/icon.png -define icon:auto-resize=256,48,32,16 "$stage/keyplan.ico"
  echo "GLFW_ICON ICON \"$stage/keyplan.ico\"" | x86_64-w64-mingw32-windres -O coff -o keyplan_windows.syso
  mkdir "$stage/Keyplan"
  GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc \
    go build -tags "$ALL_TAGS" -ldflags '-s -w -H windowsgui' -o "$stage/Keyplan/keyplan.exe" .
  sed 's/$/\r/' assets/windows/associate.cmd >"$stage/Keyplan/associate.cmd"
  cp README.md "$stage/Keyplan"
  GOOS=windows CGO_ENABLED=1 notices "$ALL_TAGS" >"$stage/Keyplan/NOTICES.txt"
  (cd "$stage" && zip -qr Keyplan.zip Keyplan)
  mv "$stage/Keyplan.zip" "dist/keyplan-$version-windows-amd64.zip"
}

macos() {
  local contents=dist/Keyplan.app/Contents
  mkdir -p "$contents/Resources"
  go build -tags "$ALL_TAGS duckdb" -ldflags '-s -w' -o "$contents/MacOS/keyplan" .
  completions "$contents/MacOS/keyplan" "$contents/Resources"
  fill assets/macos/Info.plist >"$contents/Info.plist"
  sips -s format icns assets/icon.png --out "$contents/Resources/keyplan.icns"
  notices "$ALL_TAGS duckdb" >"$contents/Resources/NOTICES.txt"
}

case $1 in
package) scripts/setup.sh package; linux ;;
windows) scripts/setup.sh windows; windows ;;
macos) macos ;;
esac
ls -l dist

#!/usr/bin/env bash
# Builds the release archives and checksums.txt. The Action downloads them by these names.
# Usage, from the module's folder: scripts/dist.sh FOLDER VERSION OS/ARCH...
set -euo pipefail

mkdir -p "$1"
dist=$(cd "$1" && pwd)
version=$2
shift 2

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp LICENSE "$stage"

archives=()
for platform in "$@"; do
  os=${platform%/*}
  arch=${platform#*/}
  binary=syncmend
  archive=syncmend_${version}_${os}_${arch}.tar.gz
  pack=(tar -czf)
  if [[ $os == windows ]]; then
    binary=syncmend.exe
    archive=${archive%.tar.gz}.zip
    pack=(zip -qX)
  fi
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
    go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$binary" ./cmd/syncmend
  rm -f "$dist/$archive"
  (cd "$stage" && "${pack[@]}" "$dist/$archive" "$binary" LICENSE)
  archives+=("$archive")
  echo "$dist/$archive"
done

checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd "$dist" && "${checksum[@]}" "${archives[@]}" >checksums.txt)

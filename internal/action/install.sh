#!/usr/bin/env bash
# Gets the syncmend binary for action.yml, and sets the step's output "binary" to its path.
#   install.sh download   from a release; if the Action's ref has none, sets "cache-key" and "cache-path" instead
#   install.sh build      from the Action's own source, unless SYNCMEND_CACHE_PATH holds it already
set -euo pipefail

fail() {
  echo "::error title=syncmend::$1"
  exit 1
}

# fetch NAME prints the HTTP status, or 000 for a download that broke off.
fetch() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --retry-delay 1 --connect-timeout 20 --max-time 300 \
    --output "$dir/$1" --write-out '%{http_code}' "$release/$1") || status=000
  echo "$status"
}

if command -v sha256sum > /dev/null; then hasher=(sha256sum); else hasher=(shasum -a 256); fi

sha256() {
  "${hasher[@]}" | cut -d ' ' -f 1
}

# releases prints where the releases are. A fork or a copy must not run the original's binary.
releases() {
  local original=syncmend/syncmend repository=${SYNCMEND_ACTION_REPOSITORY:-}
  if [[ $SYNCMEND_RELEASES_URL == "https://github.com/$original/releases/download" && ${repository:-$original} != "$original" ]]; then
    echo "$GITHUB_SERVER_URL/$repository/releases/download"
  else
    echo "${SYNCMEND_RELEASES_URL%/}"
  fi
}

# from_source names the place of a build in the cache. A branch moves, so the key is a hash of the source.
from_source() {
  echo "$1, so the Action is built from its source."
  local key
  key=syncmend-$os-$RUNNER_ARCH-$(
    cd "$GITHUB_ACTION_PATH"
    find . \( -name .git -o -name testdata -o -path ./docs \) -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 "${hasher[@]}" | sha256
  )
  printf 'cache-key=%s\ncache-path=%s\n' "$key" "$RUNNER_TEMP/$key" >> "$GITHUB_OUTPUT"
}

download() {
  local version=${SYNCMEND_VERSION:-${SYNCMEND_ACTION_REF:-}} arch status
  version=${version#v}
  if [[ ! $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
    [[ -z ${SYNCMEND_VERSION:-} ]] || fail "The input version must be a release, such as 1.2.3."
    from_source "The Action is not used at a release's tag"
    return
  fi
  case $RUNNER_ARCH in
    X64) arch=amd64 ;;
    ARM64) arch=arm64 ;;
    *) from_source "There is no release for this processor"; return ;;
  esac

  release=$(releases)/v$version
  status=$(fetch checksums.txt)
  if [[ $status == 404 && -z ${SYNCMEND_VERSION:-} ]]; then
    from_source "There is no release $version"
    return
  fi
  [[ $status == 200 ]] || fail "Can't download checksums.txt of release $version (HTTP status $status)."

  local archive=syncmend_${version}_${os}_$arch.$extension expected
  expected=$(awk -v name="$archive" '$2 == name || $2 == "*" name { print $1 }' "$dir/checksums.txt")
  [[ -n $expected ]] || fail "checksums.txt of release $version doesn't list $archive."
  status=$(fetch "$archive")
  [[ $status == 200 ]] || fail "Can't download $archive (HTTP status $status)."
  [[ $(sha256 < "$dir/$archive") == "$expected" ]] || fail "The download of $archive doesn't match its checksum, so it was not run."

  if [[ $extension == zip ]]; then
    (cd "$dir" && unzip -q "$archive" "$name")
  else
    tar -xzf "$dir/$archive" -C "$dir" "$name"
  fi || fail "$archive doesn't hold $name."
  echo "binary=$dir/$name" >> "$GITHUB_OUTPUT"
}

build() {
  dir=${SYNCMEND_CACHE_PATH:-$dir}
  [[ -x $dir/$name ]] || (cd "$GITHUB_ACTION_PATH" && CGO_ENABLED=0 GOWORK=off go build -buildvcs=false -trimpath -ldflags '-s -w' -o "$dir/$name" ./cmd/syncmend) ||
    fail "Can't build syncmend from the Action's source."
  echo "binary=$dir/$name" >> "$GITHUB_OUTPUT"
}

case $RUNNER_OS in
  Windows) os=windows name=syncmend.exe extension=zip ;;
  macOS) os=darwin name=syncmend extension=tar.gz ;;
  *) os=linux name=syncmend extension=tar.gz ;;
esac
dir=$(mktemp -d "$RUNNER_TEMP/syncmend.XXXXXX")

case ${1:-} in
  download) download ;;
  build) build ;;
  *) fail "Usage: install.sh download|build" ;;
esac

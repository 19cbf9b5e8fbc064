#!/usr/bin/env bash
# Installs the build under PREFIX, or under the prefix that it was configured with, and inside DESTDIR if that is set.
source "$(dirname "$0")/common.sh"

options=()
if [[ -n ${PREFIX:-} ]]; then
    # Some shells leave the tilde in PREFIX=~/.local as it is.
    options=(--prefix "$(realpath --canonicalize-missing --no-symlinks -- "${PREFIX/#\~\//$HOME/}")")
fi
umask 022
cmake --install "$build" "${options[@]}"

# The loader finds a library in /usr/local/lib only through its cache.
if [[ -z ${DESTDIR:-} && ${PREFIX:-/usr} == /usr* ]] && ((EUID == 0)); then
    PATH=$PATH:/sbin ldconfig
fi

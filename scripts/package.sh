#!/usr/bin/env bash
# Packs the build as a .tar.gz, and as a .deb where there are Debian's tools, in the build folder.
source "$(dirname "$0")/common.sh"

generators=TGZ
if hash dpkg-shlibdeps 2>/dev/null; then
    generators+=';DEB'
else
    say "making no .deb, which needs dpkg-shlibdeps"
fi
umask 022
cpack --config "$build/CPackConfig.cmake" -G "$generators" -B "$build"

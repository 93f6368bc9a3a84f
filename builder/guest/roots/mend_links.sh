#!/bin/sh
# Makes a folder of unpacked Debian packages into a root that a linker can use: mend_links.sh ROOT
set -eu
root=$1

# Newer packages leave this link to the base system.
[ -e "$root/lib" ] || ln --symbolic usr/lib "$root/lib"

# An absolute link would lead to the image's own files.
find "$root" -type l -lname '/*' | while read -r link; do
  ln --symbolic --force --no-dereference --relative "$root$(readlink "$link")" "$link"
done

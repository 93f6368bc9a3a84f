#!/bin/sh
# Makes a root of Debian's unpacked JVM that qemu can start it in: link_foreign_jvm.sh ROOT.
set -eu
root=$1
cd "$root"

ln -s usr/lib usr/lib64 .
ln -s usr/lib/jvm/java-21-openjdk-* home
# The JVM reaches its settings through absolute links, which would lead out of this root.
find . -type l -lname '/*' | while read -r link; do
  ln -sfn "$root$(readlink "$link")" "$link"
done

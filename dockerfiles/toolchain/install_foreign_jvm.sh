#!/bin/sh
# Unpacks a Java runtime for qemu to run: install_foreign_jvm.sh PINS.txt ARCHS.txt FOLDER.
# Each of Debian's architectures in ARCHS.txt gets FOLDER/ARCH, except this machine's own.
set -eu
pins=$1
archs=$2
folder=$3

unpack_jvm() {
  arch=$1
  root=$folder/$arch
  dpkg --add-architecture "$arch"
  apt-get update
  cd "$(mktemp -d)"
  sed "s/=/:$arch=/" "$pins" | xargs apt-get download
  for package in *.deb; do dpkg-deb --extract "$package" "$root"; done

  cd "$root"
  ln -s usr/lib usr/lib64 .
  ln -s "usr/lib/jvm/java-21-openjdk-$arch" home
  # The JVM reaches its settings through absolute links, which would lead out of this root.
  find . -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
  rm -rf usr/share usr/lib/*/gconv home/lib/server/*.jsa home/man
}

mkdir -p "$folder"
for listed in $(cat "$archs"); do
  if [ "$listed" != "$(dpkg --print-architecture)" ]; then unpack_jvm "$listed"; fi
done

#!/bin/sh
# Unpacks a Java runtime for qemu to run: install_foreign_jvm.sh PINS.txt ROOT.
set -eu
pins=$1 root=$2

if [ "$(dpkg --print-architecture)" = amd64 ]; then arch=arm64; else arch=amd64; fi
dpkg --add-architecture "$arch"
apt-get update
cd "$(mktemp -d)"
sed "s/=/:$arch=/" "$pins" | xargs apt-get download
for package in *.deb; do dpkg-deb --extract "$package" "$root"; done

cd "$root"
ln -s usr/lib usr/lib64 .
ln -s "usr/lib/jvm/java-21-openjdk-$arch" home
# The JVM reaches its settings through absolute links, which would lead out of this root.
find . -type l -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
rm -rf usr/share usr/lib/*/gconv home/lib/server/*.jsa home/man

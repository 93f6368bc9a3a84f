#!/bin/sh
# Makes apt unattended and lean, points it at the host's certificates and Debian mirror, and
# installs the packages that are listed beside this script.
set -eu
cd "$(dirname "$0")"
mirror=$(cat debian-mirror.txt)

cat > /etc/apt/apt.conf.d/90tflite-builder <<CONF
APT::Get::Assume-Yes "true";
APT::Install-Recommends "false";
Acquire::Languages "none";
Acquire::Retries "3";
Acquire::https::CaInfo "$SSL_CERT_FILE";
DPkg::Options:: "--force-unsafe-io";
DPkg::Options:: "--path-exclude=/usr/share/man/*";
DPkg::Post-Invoke:: "rm -f /var/cache/apt/archives/*.deb";
CONF
echo 'debconf debconf/frontend select Noninteractive' | debconf-set-selections

if [ -n "$mirror" ]; then
  . /etc/os-release
  rm -f /etc/apt/sources.list.d/*
  echo "deb $mirror $VERSION_CODENAME main" > /etc/apt/sources.list
fi

# A base that was bootstrapped here has them already.
if ! xargs dpkg --status < packages.txt > /dev/null 2>&1; then
  apt-get update
  xargs apt-get install < packages.txt
  rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin
fi

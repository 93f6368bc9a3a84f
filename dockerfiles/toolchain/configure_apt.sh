#!/bin/sh
# Makes apt unattended and lean, and points it at the host's certificates and Debian mirror.
set -eu

cat > /etc/apt/apt.conf.d/90tflite-builder <<CONF
APT::Get::Assume-Yes "true";
APT::Install-Recommends "false";
Acquire::Retries "3";
Acquire::https::CaInfo "$SSL_CERT_FILE";
DPkg::Options:: "--force-unsafe-io";
DPkg::Options:: "--path-exclude=/usr/share/man/*";
DPkg::Post-Invoke:: "rm -f /var/cache/apt/archives/*.deb";
CONF
echo 'debconf debconf/frontend select Noninteractive' | debconf-set-selections

if [ -n "${DEBIAN_MIRROR:-}" ]; then
  . /etc/os-release
  rm -f /etc/apt/sources.list.d/*
  echo "deb $DEBIAN_MIRROR $VERSION_CODENAME main" > /etc/apt/sources.list
fi

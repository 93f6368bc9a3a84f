#!/bin/sh
# This runs once, while the disk is made.
set -eu
export PATH=/usr/sbin:/usr/bin
echo virtual-machine > /etc/hostname
printf '127.0.0.1 localhost virtual-machine\n' > /etc/hosts

useradd --create-home --uid 1000 builder
useradd --system remapped
for file in /etc/subuid /etc/subgid; do echo remapped:500000:65536 >> $file; done
# A user's services then start with the machine.
mkdir -p /var/lib/systemd/linger
touch /var/lib/systemd/linger/builder

systemctl enable systemd-networkd docker remapped-docker shell \
  forward@2371 forward@2372 forward@2373 forward@2374
systemctl --global enable rootless-docker podman.socket
systemctl mask apt-daily.timer apt-daily-upgrade.timer

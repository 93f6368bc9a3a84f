# Adds to an image of ours what compiles and runs code for 32-bit Arm on glibc: a sysroot, qemu and a JVM.
ARG BASE
FROM ${BASE}

COPY install_foreign_jvm.sh foreign_jvm.txt /opt/setup/
RUN apt-get update \
 && apt-get install libc6-dev-armhf-cross libstdc++-14-dev-armhf-cross \
 && cd "$(mktemp -d)" \
 && apt-get download qemu-user \
 && dpkg-deb --fsys-tarfile qemu-user_*.deb | tar --extract --directory / ./usr/bin/qemu-arm \
 && echo armhf > archs.txt \
 && sh /opt/setup/install_foreign_jvm.sh /opt/setup/foreign_jvm.txt "$PWD/archs.txt" /opt/foreign-jvm \
 && rm -rf /tmp/* /var/lib/apt/lists/*

# The toolchain image. It keeps to the classic syntax, because the Docker SDK has no BuildKit.
#
# builder/containers/images/toolchain.py writes the pins/ files from pins.yaml and platforms.yaml.
# Our Bazel workspace and proof programs are not in the image. They travel with each build, so
# editing them rebuilds nothing.
ARG BASE

FROM ${BASE} AS debian
COPY ca-bundle.pem /etc/ssl/host-bundle.pem
ENV SSL_CERT_FILE=/etc/ssl/host-bundle.pem PIP_CERT=/etc/ssl/host-bundle.pem LANG=C.UTF-8
ARG DEBIAN_MIRROR
COPY configure_apt.sh /opt/setup/
RUN sh /opt/setup/configure_apt.sh \
 && apt-get update \
 && apt-get install python3 python3-pip xz-utils bzip2

# Index addresses can hold credentials. They stay in these stages, which are not shipped.
FROM debian AS installer
ARG PIP_INDEX_URL
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PIP_BREAK_SYSTEM_PACKAGES=1
COPY pins/installer.txt conda_forge.py /opt/setup/
RUN pip install --no-deps --requirement /opt/setup/installer.txt

FROM installer AS bazel
ARG CONDA_CHANNEL_ALIAS
COPY pins/bazel.json install_bazel.py /opt/setup/
RUN python3 /opt/setup/install_bazel.py /opt/setup/bazel.json /opt/bazel

FROM installer AS targets
ARG CONDA_CHANNEL_ALIAS
ARG PIP_INDEX_URL
COPY pins/targets.json pins/machines.json install_targets.py /opt/setup/
RUN python3 /opt/setup/install_targets.py /opt/setup/targets.json /opt/setup/machines.json /opt/targets

FROM installer AS pypi
ARG PIP_INDEX_URL
COPY pins/headers.txt pins/reference.txt /opt/setup/
RUN pip install --no-deps --target /opt/pypi/headers --requirement /opt/setup/headers.txt \
 && pip install --no-deps --target /opt/pypi/reference --requirement /opt/setup/reference.txt

FROM debian AS jvm
COPY pins/foreign_jvm.txt pins/debian_archs.txt install_foreign_jvm.sh /opt/setup/
RUN sh /opt/setup/install_foreign_jvm.sh /opt/setup/foreign_jvm.txt /opt/setup/debian_archs.txt /opt/foreign-jvm

FROM debian AS sources
COPY pins/sources.json fetch_sources.py /opt/setup/
RUN python3 /opt/setup/fetch_sources.py /opt/setup/sources.json /opt/sources

FROM debian
COPY pins/debian.txt pins/emulators.txt /opt/setup/
# Of qemu's 30-odd emulators, only those for our Linux platforms are kept. The first `ls` fails
# if the platform table names one that qemu lacks.
RUN apt-get update \
 && xargs apt-get install < /opt/setup/debian.txt \
 && cd /usr/bin \
 && xargs ls < /opt/setup/emulators.txt \
 && ls qemu-* | grep --invert-match --line-regexp --file=/opt/setup/emulators.txt | xargs rm \
 && rm -rf /var/lib/apt/lists/*
COPY --from=bazel /opt/bazel /opt/bazel
COPY --from=targets /opt/targets /opt/targets
COPY --from=pypi /opt/pypi /opt/pypi
COPY --from=jvm /opt/foreign-jvm /opt/foreign-jvm
COPY --from=sources /opt/sources /opt/sources
# Bazel does not hash compilers outside the workspace, so every action takes this file as an input.
RUN dpkg-query --show clang-19 lld-19 | cat - /opt/targets/sysroots/identity > /opt/toolchain-identity
ENV PATH=/opt/bazel/bin:/usr/lib/llvm-19/bin:/usr/bin:/bin

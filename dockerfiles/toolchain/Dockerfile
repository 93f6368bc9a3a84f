# The start of the toolchain image and of the TensorFlow image: Debian, with a Python to run the
# programs in builder/guest/. One of those then adds the parts in builder/toolchain/parts/.
#
# It keeps to the classic syntax, because the Docker SDK has no BuildKit. Each instruction takes
# seconds on some engines, so there are few.
ARG BASE
FROM ${BASE}
COPY ca-bundle.pem debian-mirror.txt install_packages.sh packages.txt /opt/setup/
ENV SSL_CERT_FILE=/opt/setup/ca-bundle.pem PIP_CERT=/opt/setup/ca-bundle.pem LANG=C.UTF-8 \
    PATH=/opt/bazel/bin:/usr/lib/llvm-19/bin:/usr/bin:/bin:/usr/sbin:/sbin
RUN sh /opt/setup/install_packages.sh

# TensorFlow, for conversion, graph transforms and XLA. The first stage is the toolchain's, so the
# two images share its layers.
ARG BASE

FROM ${BASE} AS debian
COPY ca-bundle.pem /etc/ssl/host-bundle.pem
ENV SSL_CERT_FILE=/etc/ssl/host-bundle.pem PIP_CERT=/etc/ssl/host-bundle.pem LANG=C.UTF-8
ARG DEBIAN_MIRROR
COPY configure_apt.sh /opt/setup/
RUN sh /opt/setup/configure_apt.sh \
 && apt-get update \
 && apt-get install python3 python3-pip xz-utils bzip2

# Index addresses can hold credentials. They stay in this stage, which is not shipped.
FROM debian AS pypi
ARG PIP_INDEX_URL
COPY requirements.txt /opt/setup/
RUN pip install --no-deps --no-cache-dir --target /opt/tensorflow --requirement /opt/setup/requirements.txt \
 && rm -r /opt/tensorflow/tensorflow/include

FROM debian
COPY --from=pypi /opt/tensorflow /opt/tensorflow

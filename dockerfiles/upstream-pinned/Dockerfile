# This image runs TensorFlow's own rules with no network. It adds Bazel 6, and unpacks some
# dependencies again, this time with their BUILD files.
ARG BASE

# Index addresses can hold credentials. They stay in this stage, which is not shipped.
FROM ${BASE} AS bazel
ARG PIP_INDEX_URL
ARG CONDA_CHANNEL_ALIAS
COPY ca-bundle.pem installer.txt bazel.json conda_forge.py install_bazel.py /opt/upstream/
RUN cd /opt/upstream && export SSL_CERT_FILE=$PWD/ca-bundle.pem PIP_CERT=$PWD/ca-bundle.pem \
 && pip install --no-deps --break-system-packages --requirement installer.txt \
 && python3 install_bazel.py bazel.json /opt/upstream-bazel

FROM ${BASE}
COPY --from=bazel /opt/upstream-bazel /opt/upstream-bazel
RUN for name in abseil flatbuffers gemmlowp; do \
      mkdir -p /opt/whole/$name \
      && tar -xf /opt/sources/archives/${name}_* -C /opt/whole/$name --strip-components=1 || exit; \
    done \
 && rm /opt/whole/flatbuffers/BUILD.bazel /opt/whole/flatbuffers/build_defs.bzl

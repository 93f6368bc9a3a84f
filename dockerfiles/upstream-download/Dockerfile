# This image builds a TensorFlow tree that downloads its own dependencies. It adds the release of
# Bazel that the tree names, and the tools that the tree's downloads use.
ARG BASE
FROM ${BASE}

COPY ca-bundle.pem bazel.json fetch_bazel.py TrustStore.java /opt/upstream/
RUN cd /opt/upstream && export SSL_CERT_FILE=$PWD/ca-bundle.pem \
 && python3 fetch_bazel.py bazel.json /opt/upstream/bazel \
 && /opt/bazel/lib/jvm/bin/java TrustStore.java ca-bundle.pem trust-store.jks \
 && apt-get update && apt-get install git unzip zip python-is-python3 && rm -rf /var/lib/apt/lists/*

# Before 2.14 the tree asks the host's Python for distutils and NumPy, which Debian's lacks.
RUN python=/opt/targets/$(uname -m)/python3.10 && ln -s "$python" /opt/upstream/python \
 && echo "$python"/numpy-1.* > "$python/lib/python3.10/site-packages/numpy.pth"

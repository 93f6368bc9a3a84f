# The toolchain image, with an NDK and ruy's source. What the user has supplied arrives in
# supplied.tar, and whatever is then still missing is downloaded.
ARG BASE
FROM ${BASE}

ADD supplied.tar /opt/
COPY ca-bundle.pem fetch_sources.py sources.json fetch_ndk.py ndk.json ndk-identity /opt/android/

# ruy comes first: it is small, so a failure shows before the long download.
RUN cd /opt/android && export SSL_CERT_FILE=$PWD/ca-bundle.pem && mv ndk-identity /opt/ \
 && { test -d /opt/sources/ruy || python3 fetch_sources.py sources.json /opt/sources; } \
 && { test -d /opt/ndk || python3 fetch_ndk.py ndk.json /opt/ndk; }

# The toolchain image, with an NDK and ruy's source. What the user has supplied arrives in
# supplied.tar, and whatever is then still missing is downloaded.
ARG BASE
FROM ${BASE}

COPY ca-bundle.pem /etc/ssl/host-bundle.pem
ADD supplied.tar /opt/

# ruy comes first: it is small, so a failure shows before the long download.
COPY sources.json fetch_sources.py /opt/setup/
RUN test -d /opt/sources/ruy || python3 /opt/setup/fetch_sources.py /opt/setup/sources.json /opt/sources

COPY ndk.json fetch_ndk.py /opt/setup/
RUN test -d /opt/ndk || python3 /opt/setup/fetch_ndk.py /opt/setup/ndk.json /opt/ndk

COPY ndk-identity /opt/

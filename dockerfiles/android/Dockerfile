# The toolchain image, with an NDK. The user's own arrives in supplied.tar, and any other is downloaded.
ARG BASE
FROM ${BASE}

ADD supplied.tar /opt/
COPY ca-bundle.pem fetch_ndk.py ndk.json ndk-identity /opt/android/

RUN cd /opt/android && export SSL_CERT_FILE=$PWD/ca-bundle.pem && mv ndk-identity /opt/ \
 && { test -d /opt/ndk || python3 fetch_ndk.py ndk.json /opt/ndk; }

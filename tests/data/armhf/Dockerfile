# Adds to an image of ours what compiles code for 32-bit Arm on glibc.
ARG BASE
FROM ${BASE}
RUN apt-get update \
 && apt-get install libc6-dev-armhf-cross libstdc++-14-dev-armhf-cross \
 && rm -rf /var/lib/apt/lists/*

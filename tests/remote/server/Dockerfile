# The toolchain image, with BuildGrid, its database and a BuildBox worker.
ARG BASE

FROM ${BASE} AS pypi
ARG PIP_INDEX_URL
RUN pip install --no-compile --target=/opt/buildgrid buildgrid==0.4.4 psycopg2-binary

FROM ${BASE}
# BuildBox is in the release after the image's, whose index a mirror may hold for longer than apt likes.
RUN sed -i s/trixie/forky/ $(find /etc/apt -name '*.list' -o -name '*.sources') \
 && apt-get update -o Acquire::Check-Valid-Until=false \
 && apt-get install buildbox postgresql
COPY --from=pypi /opt/buildgrid /opt/buildgrid
ENV PYTHONPATH=/opt/buildgrid PATH=$PATH:/usr/sbin:/opt/buildgrid/bin

#!/bin/sh
# Runs BuildGrid and a BuildBox worker on loopback, in the image of this folder: serve.sh PORT
set -eu
url=http://127.0.0.1:$1

pg_conftool set listen_addresses ''  # only its socket
pg_conftool set fsync off
/etc/init.d/postgresql start
su postgres -c 'createuser --superuser root && createdb root'
python3 - <<'PYTHON'
from alembic import command, config

settings = config.Config()
settings.set_main_option("script_location", "/opt/buildgrid/buildgrid/server/sql/alembic")
settings.set_main_option("sqlalchemy.url", "postgresql+psycopg2://root@/root?host=/run/postgresql")
command.upgrade(settings, "head")
PYTHON

sed -i "s/PORT/$1/" buildgrid.yml
bgd server start -vv buildgrid.yml &
until bash -c ": < /dev/tcp/127.0.0.1/$1" 2> /dev/null; do sleep 0.2; done
BUILDBOX_STAGER=copy-or-link buildbox-casd --bind=unix:/work/casd --cas-remote="$url" --proxy-instance= /work/worker-cache &
until [ -S casd ]; do sleep 0.2; done
exec buildbox-worker --bots-remote="$url" --cas-remote=unix:/work/casd --concurrent-jobs=2 \
  --buildbox-run=/usr/bin/buildbox-run-hosttools

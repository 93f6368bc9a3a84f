#!/bin/sh
# Runs BuildGrid and a BuildBox worker in the toolchain image, on loopback: serve.sh PORT
set -eu
url=http://127.0.0.1:$1

# BuildBox is in the release after the image's, whose index a mirror may hold for longer than apt likes.
sed -i s/trixie/forky/ $(find /etc/apt -name '*.list' -o -name '*.sources')
apt-get update -qq -o Acquire::Check-Valid-Until=false
apt-get install -qq buildbox postgresql
pip install --quiet --no-compile --target=packages buildgrid==0.4.4 psycopg2-binary
export PYTHONPATH=$PWD/packages PATH=$PATH:/usr/sbin:$PWD/packages/bin

pg_conftool set listen_addresses ''  # only its socket
pg_conftool set fsync off
/etc/init.d/postgresql start
su postgres -c 'createuser --superuser root && createdb root'
python3 - <<'PYTHON'
from alembic import command, config

settings = config.Config()
settings.set_main_option("script_location", "packages/buildgrid/server/sql/alembic")
settings.set_main_option("sqlalchemy.url", "postgresql+psycopg2://root@/root?host=/run/postgresql")
command.upgrade(settings, "head")
PYTHON

sed -i "s/PORT/$1/" buildgrid.yml
bgd server start buildgrid.yml &
until bash -c ": < /dev/tcp/127.0.0.1/$1" 2> /dev/null; do sleep 0.2; done
BUILDBOX_STAGER=copy-or-link buildbox-casd --bind=unix:/work/casd --cas-remote="$url" --proxy-instance= /work/worker-cache &
until [ -S casd ]; do sleep 0.2; done
exec buildbox-worker --bots-remote="$url" --cas-remote=unix:/work/casd --concurrent-jobs=2 \
  --buildbox-run=/usr/bin/buildbox-run-hosttools

# Starts a throwaway PostgreSQL on loopback, for the store's tests.
need_apt postgresql

pg_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
# The server refuses to run as root, and its user may not be able to enter $CI_TMP.
pg_dir=$(mktemp -d /tmp/anchorlog-postgres.XXXXXX)
pg_run() { (cd / && "$@"); }
if [ "$(id -u)" = 0 ]; then
  chown postgres "$pg_dir"
  pg_run() { (cd / && runuser -u postgres -- "$@"); }
fi

pg_port=$((20000 + $$ % 10000)) # below the ports that the kernel hands out, and apart from a parallel run's
pg_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "$pg_password" >"$pg_dir/password"

on_exit "pg_run $pg_bin/pg_ctl stop --silent -D $pg_dir/data -m immediate; rm -rf $pg_dir"
pg_run "$pg_bin/initdb" -D "$pg_dir/data" -U anchorlog --pwfile "$pg_dir/password" --auth scram-sha-256 \
  -E UTF8 --no-locale --no-sync >/dev/null
pg_run "$pg_bin/pg_ctl" start --silent --wait -D "$pg_dir/data" -l "$pg_dir/log" \
  -o "-c listen_addresses=127.0.0.1 -p $pg_port -k $pg_dir"
export ANCHORLOG_TEST_POSTGRES="postgres://anchorlog:$pg_password@127.0.0.1:$pg_port/postgres?sslmode=disable"

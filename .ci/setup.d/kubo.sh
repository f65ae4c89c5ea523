# Starts a throwaway IPFS node, offline and on loopback, for the checkpoint tests. Debian has no Kubo; conda-forge does.
if ! command -v micromamba >/dev/null && ! (need_apt micromamba); then
  echo "Kubo is installed with micromamba, which is not on PATH and which apt could not supply. Install it, then run this again." >&2
  exit 1
fi
kubo=$CI_TMP/kubo/bin/ipfs
[ -x "$kubo" ] || micromamba create --yes --quiet --prefix "$CI_TMP/kubo" --override-channels --channel conda-forge kubo=0.40.1

kubo_repo=$(mktemp -d "$CI_TMP/ipfs.XXXXXX")
# The test profile has no peers to dial, and listens on free ports of 127.0.0.1.
IPFS_PATH=$kubo_repo "$kubo" init --profile test --empty-repo >/dev/null
IPFS_PATH=$kubo_repo IPFS_TELEMETRY=off "$kubo" daemon --offline >"$kubo_repo/log" 2>&1 &
kubo_pid=$!
on_exit "kill -KILL $kubo_pid 2>/dev/null && wait $kubo_pid 2>/dev/null" # asked to stop, it would go on writing to its folder

for _ in $(seq 600); do
  if grep -q 'Daemon is ready' "$kubo_repo/log" || ! kill -0 "$kubo_pid" 2>/dev/null; then break; fi
  sleep 0.1
done
if ! grep -q 'Daemon is ready' "$kubo_repo/log"; then
  cat "$kubo_repo/log" >&2
  echo "Kubo did not start." >&2
  exit 1
fi
ANCHORLOG_TEST_IPFS_API="http://127.0.0.1:$(sed 's|.*/||' "$kubo_repo/api")"
ANCHORLOG_TEST_IPFS_GATEWAY=$(cat "$kubo_repo/gateway")
export ANCHORLOG_TEST_IPFS_API ANCHORLOG_TEST_IPFS_GATEWAY

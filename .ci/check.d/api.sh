# .ci/api.export is the API of the last release. CONTRIBUTING.md says how to renew it.
go build -C internal/dev -o "$CI_TMP/bin/" golang.org/x/exp/cmd/apidiff
breaks=$(apidiff -m -incompatible .ci/api.export "$(go list -m)" 2> >(grep -v '^Ignoring internal' >&2))
if [ -n "$breaks" ]; then
  printf 'These changes break the released API:\n%s\n' "$breaks"
  exit 1
fi

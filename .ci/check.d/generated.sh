# What is generated and committed must follow from its sources. A copy is generated, so the checkout stays as it is.
mkdir "$CI_TMP/generated"
git ls-files -z | tar --null -T - -cf - | tar -xf - -C "$CI_TMP/generated"
cd "$CI_TMP/generated"
git init -q && git add -f .
go generate ./...
changed=$(git diff --name-only && git ls-files --others --exclude-standard)
if [ -n "$changed" ]; then
  printf 'go generate ./... changes these files; run it and commit them:\n%s\n' "$changed"
  exit 1
fi

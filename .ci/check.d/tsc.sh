# Checks the audit page's JavaScript against its JSDoc types.
npm install --silent --no-audit --no-fund --prefix "$CI_TMP/tsc" typescript@7.1.2
"$CI_TMP/tsc/node_modules/.bin/tsc" -p internal/page/web

# Installs an independent implementation of ANS-104, which must accept the data items that we upload to Arweave.
command -v npm >/dev/null || need_apt nodejs npm
# It loads axios without declaring it.
npm install --prefix "$CI_TMP/arbundles" --silent --ignore-scripts --no-audit --no-fund --no-package-lock \
  @dha-team/arbundles@1.1.0 axios@1.23.0
export ANCHORLOG_TEST_ARBUNDLES=$CI_TMP/arbundles/node_modules

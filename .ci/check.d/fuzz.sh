# A count, not a time, so that a slow machine does the same work.
.ci/fuzz 2000x

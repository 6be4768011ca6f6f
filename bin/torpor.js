#!/bin/sh
":" //; case $1 in up | server | agentd) export MALLOC_MMAP_THRESHOLD_=131072 ;; esac; exec node "$0" "$@"
// sh reads only the line above, which is nothing to Node. packages/core/src/allocator.ts says why it is needed.
require("../dist/torpor.cjs");

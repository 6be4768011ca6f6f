#!/bin/sh
# A one-shot agent needs no protocol: stdout is its answer, and the exit code its verdict.
set -e
cd "$1"
df -Pk . | awk 'NR == 2 { printf "The disk is %s full, with %.1f GiB free.\n", $5, $4 / 1048576 }'
echo "The largest in $(pwd):"
du -sk -- * | sort -rn | head -5 | awk -F '\t' '{ printf "%9.1f MiB  %s\n", $1 / 1024, $2 }'

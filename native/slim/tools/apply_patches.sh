#!/bin/sh
# apply_patches.sh TREE [PATCH...]
set -eu
tree=$1
shift
for file in "$@"; do
  # The host looks for this line.
  patch --strip=1 --fuzz=0 --batch --forward --directory="$tree" < "$file" || { echo "error: the patch does not apply: $file"; exit 1; }
done

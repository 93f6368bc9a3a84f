#!/bin/sh
# Applies a recipe's `source.patches` to a TensorFlow tree, before Bazel starts:
#   apply_recipe_patches.sh TREE [PATCH...]
set -eu
tree=$1
shift
for file in "$@"; do
  if ! patch --strip=1 --fuzz=0 --batch --forward --directory="$tree" < "$file"; then
    # The host recognises the failure by this line.
    echo "error: the patch does not apply: $file"
    exit 1
  fi
done

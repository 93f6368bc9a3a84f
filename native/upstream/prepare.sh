#!/bin/sh
# Turns the current folder into a TensorFlow tree that builds our package:
#   prepare.sh ARCHIVE COMPONENTS_TO_STRIP pinned|download [PATCH...]
set -eu
ours=tflite_builder
archive=$1
components_to_strip=$2
dependencies=$3
shift 3

tar --extract --file "$archive" --strip-components "$components_to_strip" --no-same-owner
sh $ours/slim/patches/apply_recipe_patches.sh . "$@"

cp -r $ours/overlay/. .
# From 2.20 on, the tree takes Python's headers from its copy of XLA.
if [ -d third_party/xla/third_party/python_runtime ]; then
  cp -r $ours/overlay/third_party/. third_party/xla/third_party
fi

flex_rules=tensorflow/lite/delegates/flex/build_def.bzl
sed -i 's/^def generate_flex_kernel_header(/def _replaced_flex_kernel_header(/' $flex_rules
cat $ours/flex_header.bzl >> $flex_rules

if [ "$dependencies" = pinned ]; then cp $ours/pinned.WORKSPACE WORKSPACE; fi
cat $ours/toolchains.WORKSPACE >> WORKSPACE

# The labels of the Java sources change between releases, and their folders do not.
copy_java() {
  destination=$ours/java/$1
  folder=tensorflow/lite/$2
  mkdir -p "$destination"
  find "$folder" -path '*/src/main/*.java' -exec cp -t "$destination" {} +
}
copy_java jni java/src/main
copy_java jni delegates/nnapi/java
copy_java flex delegates/flex/java
copy_java gpu delegates/gpu/java

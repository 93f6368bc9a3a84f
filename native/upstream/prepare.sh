#!/bin/sh
# Turns the current folder into a TensorFlow tree that builds our package:
#   prepare.sh ARCHIVE COMPONENTS_TO_STRIP pinned|download [PATCH...]
set -eu
ours=tflite_builder

tar --extract --file "$1" --strip-components "$2" --no-same-owner
dependencies=$3
shift 3
sh $ours/slim/tools/apply_patches.sh . "$@"

cp -r $ours/overlay/. .
if [ "$dependencies" = pinned ]; then cp $ours/pinned.WORKSPACE WORKSPACE; fi
cat $ours/toolchains.WORKSPACE >> WORKSPACE

# The labels of the Java sources change between releases, and their folders do not.
copy_java() {
  mkdir -p "$ours/java/$1"
  find "tensorflow/lite/$2" -path '*/src/main/*.java' -exec cp -t "$ours/java/$1" {} +
}
copy_java jni java/src/main
copy_java jni delegates/nnapi/java
copy_java flex delegates/flex/java
copy_java gpu delegates/gpu/java

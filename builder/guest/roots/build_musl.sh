#!/bin/sh
# Compiles musl's dynamic loader, which is the whole C library, or only its mathematics:
#   build_musl.sh BUILDING TRIPLE COMPILER loader DESTINATION COMPILER_HELPERS
#   build_musl.sh BUILDING TRIPLE COMPILER math DESTINATION
set -eu
PATH=$1/usr/bin:$PATH
cd "$1/source"
triple=$2 compiler=$3 wanted=$4 destination=$5 helpers=${6:-}
mkdir -p "$destination"
cp COPYRIGHT "$destination"

# musl tries out its linker's flags with CC alone, and its loader crashes without them.
./configure --target="$triple" --disable-static CC="$compiler -fuse-ld=lld" \
  AR=llvm-ar RANLIB=true LIBCC="${helpers:- }"

if [ "$wanted" = loader ]; then
  make --jobs=2 lib/libc.so
  cp lib/libc.so "$destination"
else
  make --jobs=2 --file=Makefile --file=- libmath.a << 'RULE'
libmath.a: $(filter obj/src/math/% obj/src/complex/% obj/src/fenv/%,$(LOBJS)); $(AR) rcsD $@ $^
RULE
  cp libmath.a "$destination"
fi

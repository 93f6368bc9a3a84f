#!/bin/sh
# Compiles as much of a Python for musl as a proof needs:
#   build_python.sh BUILDING TRIPLE COMPILER SERIES PREFIX
set -eu
PATH=$1/usr/bin:$PATH
root=$1/root
cd "$1/source"
triple=$2 compiler=$3 series=$4 prefix=$5

# Debian has libffi and GCC's helpers only for glibc. Their archives link with musl all the same.
gnu=${triple%-musl}-gnu
gcc=$(echo "$root/usr/lib/gcc/$gnu"/*)
compiler="$compiler -nostdlibinc -isystem $root/usr/include/$triple"
linker_flags="-fuse-ld=lld -static-libgcc -B$root/usr/lib/$triple -L$root/usr/lib/$triple"

cat > Modules/Setup.local << 'MODULES'
*disabled*
_asyncio _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp _codecs_kr _codecs_tw _decimal
_elementtree _interpchannels _interpqueues _interpreters _lsprof _multibytecodec _socket pyexpat
MODULES

# A proof spends its time in the runtime, so Python is compiled in haste.
./configure --host="$triple" --build="$(uname -m)-linux-gnu" --prefix="$prefix" \
  --with-build-python=python3 --with-pkg-config=no --without-ensurepip --without-mimalloc \
  --disable-ipv6 --disable-test-modules \
  CC="$compiler" AR=llvm-ar OPT='-O1 -DNDEBUG' LDFLAGS="$linker_flags -B$gcc -L$gcc" \
  LIBFFI_CFLAGS="-I$root/usr/include/$gnu" LIBFFI_LIBS="$root/usr/lib/$gnu/libffi_pic.a" \
  ac_cv_file__dev_ptmx=yes ac_cv_file__dev_ptc=no
make --jobs=2 python sharedmods

# `make install` would spend a minute on bytecode that no proof imports.
library=$prefix/lib/python$series
mkdir -p "$prefix/bin" "$library/lib-dynload"
cp python "$prefix/bin/python3"
cp --recursive Lib/. build/lib.*/_sysconfigdata*.py "$library"
cp Modules/*.so "$library/lib-dynload"

#!/bin/sh
# Makes a root for clang out of Zig's package:
#   build_zig_root.sh BUILDING DESTINATION TARGET CPU HEADER_FOLDER...
set -eu
cd "$1"
destination=$2 target=$3 cpu=$4
shift 4
include=$destination/sysroot/usr/include lib=$destination/sysroot/usr/lib
mkdir -p "$include/c++/v1" "$lib" "$destination/licences"

for folder; do
  cp --recursive "ziglang/lib/libc/include/$folder/." "$include"
done
cp --recursive ziglang/lib/libcxx/include/. ziglang/lib/libcxxabi/include/. "$include/c++/v1"
cp ziglang/lib/libcxx/LICENSE.TXT "$destination/licences/libc++"
cp ziglang/LICENSE "$destination/licences/compiler-rt"

# Zig compiles its libraries when a program first needs them, and leaves them in its cache.
# More jobs would need more memory than the container has.
chmod +x ziglang/zig
echo 'int main() {}' > empty.cc
ziglang/zig build-exe empty.cc -lc++ -target "$target" -mcpu "$cpu" -dynamic -j2 \
  -O ReleaseSmall -fstrip -fPIC -fPIE -ffunction-sections -fdata-sections \
  --cache-dir cache --global-cache-dir cache
built() { find cache -name "$1" | head --lines=1; }

cp "$(built libc++.a)" "$(built libc++abi.a)" "$(built Scrt1.o)" "$lib"

# clang asks for the unwinder and the compiler's helpers by GCC's names. Zig's helpers include slow
# copies of the C library's functions, which would be linked in place of the real ones.
cp "$(built libunwind.a)" "$lib/libgcc_eh.a"
llvm-objcopy --wildcard --localize-symbol='[a-z]*' --localize-symbol='__aeabi_unwind_cpp_pr*' \
  --localize-symbol='__stack_chk_*' "$(built libcompiler_rt.a)" "$lib/libgcc.a"

# clang also names these files in every link. A linker takes an empty one for an empty script.
for name in crti.o crtn.o crtbeginS.o crtendS.o; do
  : > "$lib/$name"
done

case $target in
  *-musl)
    cp "$(built libc.so)" "$lib"
    for name in libm.a libdl.a libpthread.a; do
      : > "$lib/$name"
    done
    ;;
  *)
    cp "$(built libc.so.6)" "$(built libc_nonshared.a)" "$(built libld.so.2)" "$lib"
    echo 'GROUP(libc.so.6 libc_nonshared.a AS_NEEDED(libld.so.2))' > "$lib/libc.so"
    for name in libm libdl libpthread; do
      cp "$(built "$name.so.?")" "$lib/$name.so"
    done
    ;;
esac

// The C++ library links a demangler, of 50 kB or more, to name an exception that nothing caught.
// This one takes its place. It always fails, and its callers all fall back on the mangled name.
#include <stddef.h>

char* __cxa_demangle(const char* name, char* buffer, size_t* length, int* status) {
  const int kNotAMangledName = -2;
  if (status) *status = kNotAMangledName;
  return NULL;
}

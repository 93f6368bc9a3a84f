// The C++ library links a demangler, of 50 kB or more, to name an exception that nothing caught.
// Its callers all fall back on the mangled name.
#include <stddef.h>

char* __cxa_demangle(const char* name, char* buffer, size_t* length, int* status) {
  if (status) *status = -2;  // not a name that it understands
  return NULL;
}

// Debian's ruy was compiled against glibc 2.38's headers, which rename strtol. The two differ
// only in reading "0b" prefixes.
#include <stdlib.h>

long __isoc23_strtol(const char* text, char** end, int base) { return strtol(text, end, base); }

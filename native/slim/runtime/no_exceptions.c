// No caller of a C or JNI library catches what the C++ library throws, so the program would end.
// These functions end it at once, and the linker then leaves out the code that unwinds the stack.
#include <stdio.h>
#include <stdlib.h>

static void End(void) {
  fputs("TensorFlow Lite ran out of memory, or met a size that is out of range.\n", stderr);
  abort();
}

#define ENDS_THE_PROGRAM(function) void function(void) __attribute__((weak, alias("End")))

// With --wrap, the linker sends the C++ library's own functions here.
ENDS_THE_PROGRAM(__wrap___cxa_rethrow);
ENDS_THE_PROGRAM(__wrap___cxa_throw);
ENDS_THE_PROGRAM(__wrap___gxx_personality_v0);

// GCC's unwinder has a destructor, which would keep it in the library even if nothing called it.
#if !defined(__ANDROID__)
ENDS_THE_PROGRAM(_Unwind_DeleteException);
ENDS_THE_PROGRAM(_Unwind_GetDataRelBase);
ENDS_THE_PROGRAM(_Unwind_GetIPInfo);
ENDS_THE_PROGRAM(_Unwind_GetLanguageSpecificData);
ENDS_THE_PROGRAM(_Unwind_GetRegionStart);
ENDS_THE_PROGRAM(_Unwind_GetTextRelBase);
ENDS_THE_PROGRAM(_Unwind_RaiseException);
ENDS_THE_PROGRAM(_Unwind_Resume);
ENDS_THE_PROGRAM(_Unwind_Resume_or_Rethrow);
ENDS_THE_PROGRAM(_Unwind_SetGR);
ENDS_THE_PROGRAM(_Unwind_SetIP);
#endif

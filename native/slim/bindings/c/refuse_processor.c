// A C library has no way to refuse to load, so it ends the program as the dynamic loader would.
#include <stdio.h>
#include <stdlib.h>

#include "platforms/processor_check.h"

#if defined(TARGET_NEEDS)

enum { kCannotLoad = 127 };

// This priority comes before that of every static object.
__attribute__((constructor(101))) static void RefuseUnfitProcessor(void) {
  const char* problem = ProcessorProblem();
  if (!problem) return;
  fprintf(stderr, "%s\n", problem);
  _Exit(kCannotLoad);
}

#endif

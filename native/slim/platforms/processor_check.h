// Tells whether this processor can run the runtime. Each language binding asks when it is loaded,
// before any instruction that could be missing. This is both C and C++.
#ifndef TFLITE_BUILDER_PLATFORMS_PROCESSOR_CHECK_H_
#define TFLITE_BUILDER_PLATFORMS_PROCESSOR_CHECK_H_

#include "target_processor.h"

#if defined(TARGET_NEEDS)

#include <string.h>

#include "platforms/feature_words.h"

// Returns a message that says what the processor lacks, or null if it lacks nothing.
// The compiler's own copies of the string functions would use the very instructions in question.
__attribute__((noinline, no_builtin)) static const char* ProcessorProblem(void) {
  static const struct {
    FeatureWord word;
    int bit;
    const char* name;
  } kNeeds[] = {TARGET_NEEDS};
  static char message[TARGET_LONGEST_MESSAGE];

  message[0] = '\0';
  for (size_t i = 0; i < sizeof kNeeds / sizeof *kNeeds; ++i) {
    if ((ReadFeatureWord(kNeeds[i].word) >> kNeeds[i].bit) & 1) continue;
    strcat(message, message[0] ? ", " : TARGET_MESSAGE_START);
    strcat(message, kNeeds[i].name);
  }
  return message[0] ? strcat(message, TARGET_MESSAGE_END) : NULL;
}

#endif  // defined(TARGET_NEEDS)

#endif  // TFLITE_BUILDER_PLATFORMS_PROCESSOR_CHECK_H_

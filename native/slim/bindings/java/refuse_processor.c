// Java gets an UnsatisfiedLinkError if the processor cannot run the library.
#include <jni.h>

#include "platforms/processor_check.h"

#if defined(TARGET_NEEDS)

JNIEXPORT jint JNI_OnLoad(JavaVM* machine, void* reserved) {
  const char* problem = ProcessorProblem();
  if (!problem) return JNI_VERSION_1_6;
  JNIEnv* java;
  if ((*machine)->GetEnv(machine, (void**)&java, JNI_VERSION_1_6) == JNI_OK) {
    (*java)->ThrowNew(java, (*java)->FindClass(java, "java/lang/UnsatisfiedLinkError"), problem);
  }
  return JNI_ERR;
}

#endif

// Stands in for <android/log.h>.
#include <stdarg.h>
#include <stdio.h>

enum { ANDROID_LOG_VERBOSE = 2, ANDROID_LOG_DEBUG, ANDROID_LOG_INFO, ANDROID_LOG_WARN, ANDROID_LOG_ERROR, ANDROID_LOG_FATAL, ANDROID_LOG_SILENT };

static inline int __android_log_vprint(int level, const char* tag, const char* format, va_list arguments) {
  return vfprintf(stderr, format, arguments);
}

#ifndef TFLITE_BUILDER_RUNTIME_FORMAT_H_
#define TFLITE_BUILDER_RUNTIME_FORMAT_H_

#include <cstdio>
#include <string>

namespace tflite_builder {

// printf, into a string.
template <typename... Arguments>
std::string Format(const char* format, Arguments... arguments) {
  std::string text(std::snprintf(nullptr, 0, format, arguments...), '\0');
  std::snprintf(text.data(), text.size() + 1, format, arguments...);
  return text;
}

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_FORMAT_H_

// This takes the place of Abseil's header of the same name, whose library is large. It serves
// arguments that printf understands, which is all that the Python binding passes.
#ifndef TFLITE_BUILDER_BINDINGS_PYTHON_STR_FORMAT_H_
#define TFLITE_BUILDER_BINDINGS_PYTHON_STR_FORMAT_H_

#include <cstdio>
#include <string>

namespace absl {

template <typename... Arguments>
std::string StrFormat(const char* format, Arguments... arguments) {
  const int length = std::snprintf(nullptr, 0, format, arguments...);
  std::string text(length, '\0');
  std::snprintf(text.data(), text.size() + 1, format, arguments...);
  return text;
}

}  // namespace absl

#endif  // TFLITE_BUILDER_BINDINGS_PYTHON_STR_FORMAT_H_

// The tool that writes the op registrations makes this one call of RE2. Nothing that ships uses it.
#ifndef TFLITE_BUILDER_RE2_H_
#define TFLITE_BUILDER_RE2_H_

#include <algorithm>
#include <regex>
#include <string>

struct RE2 {
  static void GlobalReplace(std::string* text, const char* pattern, std::string rewrite) {
    std::replace(rewrite.begin(), rewrite.end(), '\\', '$');
    *text = std::regex_replace(*text, std::regex(pattern), rewrite);
  }
};

#endif  // TFLITE_BUILDER_RE2_H_

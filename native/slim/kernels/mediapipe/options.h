// Reads the two kinds of options that MediaPipe's ops have.
#ifndef TFLITE_BUILDER_KERNELS_MEDIAPIPE_OPTIONS_H_
#define TFLITE_BUILDER_KERNELS_MEDIAPIPE_OPTIONS_H_

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace tflite_builder::kernels::mediapipe {

// The older ops store a C struct of 32-bit integers. A field that is cut off reads as 0.
inline int32_t StructField(std::string_view options, std::size_t position) {
  int32_t value = 0;
  if (options.size() >= (position + 1) * sizeof(value)) {
    std::memcpy(&value, options.data() + position * sizeof(value), sizeof(value));
  }
  return value;
}

// The newer ops store a FlexBuffer map. A damaged one reads as if it were empty.
class NamedOptions {
 public:
  explicit NamedOptions(std::string_view options);

  // Gives 0 for an option that is left out, and NaN for one that is no number.
  double Number(const char* name) const;

  // Gives 0 for an option that is left out, and -1 for one that is no size or index.
  int Natural(const char* name) const;

  // Reads a list as Natural reads one value. Anything but a list gives an empty one.
  std::vector<int> Naturals(const char* name) const;

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace tflite_builder::kernels::mediapipe

#endif  // TFLITE_BUILDER_KERNELS_MEDIAPIPE_OPTIONS_H_

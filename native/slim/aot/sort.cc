// The two ways in which a schedule orders values: the k largest, and a whole sort.
#include <cmath>

#include "aot/runtime.h"

namespace tflite_builder::aot::xla::cpu::internal {

void TopK(int64_t rows, int64_t length, int64_t k, const float* values, float* top_values, int32_t* top_indexes) {
  std::vector<int32_t> order(length);
  for (int64_t row = 0; row < rows; ++row, values += length) {
    // NaN counts as the largest, and of two equal values the first wins.
    const auto rank = [&](int32_t i) { return std::pair(std::isnan(values[i]) ? INFINITY : values[i], -i); };
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + k, order.end(),
                      [&](int32_t a, int32_t b) { return rank(a) > rank(b); });
    for (int64_t i = 0; i < k; ++i) {
      top_indexes[row * k + i] = order[i];
      top_values[row * k + i] = values[order[i]];
    }
  }
}

// Sorts several arrays together. The comparator takes two elements of each, in turn.
void SortInplace(const SortDims& dims, int64_t first_slice, int64_t end_slice, const std::vector<std::byte*>& arrays,
                 const std::vector<std::size_t>& element_sizes, bool /*stable*/,
                 const std::function<bool(const void**)>* less_than) {
  std::vector<int64_t> order(dims.length);
  std::vector<const void*> operands(2 * arrays.size());
  for (int64_t slice = first_slice; slice < end_slice; ++slice) {
    // A slice runs along the middle of three axes, so its elements lie `inner` apart.
    const int64_t start = slice / dims.inner * dims.length * dims.inner + slice % dims.inner;
    const auto element = [&](std::size_t array, int64_t index) {
      return arrays[array] + (start + index * dims.inner) * element_sizes[array];
    };
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      for (std::size_t array = 0; array < arrays.size(); ++array) {
        operands[2 * array] = element(array, a);
        operands[2 * array + 1] = element(array, b);
      }
      return (*less_than)(operands.data());
    });
    for (std::size_t array = 0; array < arrays.size(); ++array) {
      const std::size_t size = element_sizes[array];
      std::vector<std::byte> sorted(dims.length * size);
      for (int64_t i = 0; i < dims.length; ++i) std::memcpy(&sorted[i * size], element(array, order[i]), size);
      for (int64_t i = 0; i < dims.length; ++i) std::memcpy(element(array, i), &sorted[i * size], size);
    }
  }
}

}  // namespace tflite_builder::aot::xla::cpu::internal

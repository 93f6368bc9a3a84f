// tfcompile writes a schedule: C++ that calls a model's kernels in turn. This header has all else
// that a schedule calls, under the names that it uses, for a single thread.
// XLA's own versions need Abseil, a thread pool and minutes to compile.
#ifndef TFLITE_BUILDER_AOT_RUNTIME_H_
#define TFLITE_BUILDER_AOT_RUNTIME_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <vector>

// The kernels read every size as 64 bits, on 32-bit processors too.
struct XLA_CPU_NumWorkGroups { uint64_t x, y, z; };
struct XLA_CPU_WorkGroupId { uint64_t x, y, z; };
struct XLA_CPU_KernelArg { void* data; uint64_t size; };
struct XLA_CPU_KernelError;
struct XLA_CPU_KernelCallFrame {
  const XLA_CPU_NumWorkGroups* num_workgroups;
  const XLA_CPU_WorkGroupId* workgroup_id;
  uint64_t num_args;
  const XLA_CPU_KernelArg* args;
};

#define ABSL_PREDICT_FALSE(condition) (condition)
#define ABSL_ANNOTATE_MEMORY_IS_INITIALIZED(address, size)
#define CHECK(condition) if (!(condition)) return Failure()

namespace tflite_builder::aot {

enum class Place { kConstants, kMemory, kNowhere };

inline constexpr uintptr_t kAlignment = 64;

// A buffer lies at an offset into the model's constants, or into the memory of one run.
struct Buffer {
  Place place;
  std::size_t offset;

  void* In(void* memory, const char* constants) const {
    if (place == Place::kConstants) return const_cast<char*>(constants) + offset;
    if (place == Place::kNowhere || !memory) return nullptr;
    const uintptr_t aligned = (reinterpret_cast<uintptr_t>(memory) + kAlignment - 1) & ~(kAlignment - 1);
    return reinterpret_cast<void*>(aligned + offset);
  }
};

struct RunOptions {
  std::nullptr_t intra_op_thread_pool() const { return nullptr; }
};

// A schedule writes `CHECK(condition) << "why"`. This turns that into `return false`.
struct Failure {
  bool operator<<(const char*) const { return false; }
};

// Every call has finished when it returns, so there is never anything to wait for.
namespace absl {
struct Notification {
  void Notify() {}
  void WaitForNotification() {}
};
struct BlockingCounter {
  explicit BlockingCounter(int64_t) {}
  void DecrementCount() {}
  void Wait() {}
};
template <typename Signature>
using AnyInvocable = std::function<Signature>;
}  // namespace absl

// This describes out = lhs x rhs, which are m x k and k x n. Each is column-major, and its stride
// is the distance between two of its columns as stored.
struct Product {
  int64_t m, n, k, out_stride, lhs_stride, rhs_stride;
  bool transpose_lhs = false, transpose_rhs = false;
};

void Multiply(const Product& product, float* out, const float* lhs, const float* rhs);

template <typename Out, typename Lhs, typename Rhs>
void Multiply(const Product& product, Out* out, const Lhs* lhs, const Rhs* rhs) {
  for (int64_t column = 0; column < product.n; ++column) {
    for (int64_t row = 0; row < product.m; ++row) {
      Out sum = 0;
      for (int64_t i = 0; i < product.k; ++i) {
        const Lhs left = product.transpose_lhs ? lhs[row * product.lhs_stride + i] : lhs[i * product.lhs_stride + row];
        const Rhs right =
            product.transpose_rhs ? rhs[i * product.rhs_stride + column] : rhs[column * product.rhs_stride + i];
        sum += Out(left) * Out(right);
      }
      out[column * product.out_stride + row] = sum;
    }
  }
}

// Channels come last. A filter is laid out by position, then input channel, then output channel.
struct Convolution {
  struct Axis {
    int64_t input, filter, output, stride, padding, input_dilation, filter_dilation;
  };
  int64_t batch, channels, filters, groups;
  Axis rows, columns;
};

void Convolve(const Convolution& convolution, float* out, const float* input, const float* filter);

struct SortDims { int64_t outer, length, inner; };

namespace xla::cpu::internal {

template <typename Lhs, typename Rhs, typename Out, typename Done>
void TypedMatMul(std::nullptr_t, Out* out, const Lhs* lhs, const Rhs* rhs, int64_t m, int64_t n, int64_t k,
                 bool transpose_lhs, bool transpose_rhs, Done) {
  const int64_t lhs_stride = transpose_lhs ? k : m;
  const int64_t rhs_stride = transpose_rhs ? n : k;
  Multiply({m, n, k, /*out_stride=*/m, lhs_stride, rhs_stride, transpose_lhs, transpose_rhs}, out, lhs, rhs);
}

template <typename T, typename Done>
void EigenConv2D(std::nullptr_t, T* out, const T* input, const T* filter, int64_t batch, int64_t rows,
                 int64_t columns, int64_t channels, int64_t filter_rows, int64_t filter_columns,
                 int64_t /*filter_channels*/, int64_t filters, int64_t out_rows, int64_t out_columns,
                 int64_t row_stride, int64_t column_stride, int64_t top, int64_t /*bottom*/, int64_t left,
                 int64_t /*right*/, int64_t row_dilation, int64_t column_dilation,
                 int64_t filter_row_dilation, int64_t filter_column_dilation, int64_t groups, Done) {
  Convolve({batch, channels, filters, groups,
            {rows, filter_rows, out_rows, row_stride, top, row_dilation, filter_row_dilation},
            {columns, filter_columns, out_columns, column_stride, left, column_dilation, filter_column_dilation}},
           out, input, filter);
}

void TopK(int64_t rows, int64_t length, int64_t k, const float* values, float* top_values, int32_t* top_indexes);

void SortInplace(const SortDims& dims, int64_t first_slice, int64_t end_slice, const std::vector<std::byte*>& arrays,
                 const std::vector<std::size_t>& element_sizes, bool stable,
                 const std::function<bool(const void**)>* less_than);

}  // namespace xla::cpu::internal
}  // namespace tflite_builder::aot

#endif  // TFLITE_BUILDER_AOT_RUNTIME_H_

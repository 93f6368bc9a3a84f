// What a schedule from tfcompile calls, under the names that it uses, for a single thread.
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

struct Buffer {
  Place place;
  std::size_t offset;

  void* In(void* memory, const char* constants) const {
    if (place == Place::kConstants) return const_cast<char*>(constants) + offset;
    if (place == Place::kNowhere || !memory) return nullptr;
    return reinterpret_cast<void*>(((reinterpret_cast<uintptr_t>(memory) + 63) & ~uintptr_t{63}) + offset);
  }
};

struct RunOptions {
  std::nullptr_t intra_op_thread_pool() const { return nullptr; }
};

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

// out = lhs x rhs, which are m x k and k x n. Each is column-major, and its stride is the distance
// between two of its columns as stored.
struct Product {
  int64_t m, n, k, out_stride, lhs_stride, rhs_stride;
  bool transpose_lhs = false, transpose_rhs = false;
};

void Multiply(const Product& product, float* out, const float* lhs, const float* rhs);

template <typename Out, typename Lhs, typename Rhs>
void Multiply(const Product& p, Out* out, const Lhs* lhs, const Rhs* rhs) {
  for (int64_t column = 0; column < p.n; ++column) {
    for (int64_t row = 0; row < p.m; ++row) {
      Out sum = 0;
      for (int64_t i = 0; i < p.k; ++i) {
        sum += Out(lhs[p.transpose_lhs ? row * p.lhs_stride + i : i * p.lhs_stride + row]) *
               Out(rhs[p.transpose_rhs ? i * p.rhs_stride + column : column * p.rhs_stride + i]);
      }
      out[column * p.out_stride + row] = sum;
    }
  }
}

// Channels come last. A filter is laid out by position, then input channel, then output channel.
struct Convolution {
  struct Axis {
    int64_t input = 1, filter = 1, output = 1, stride = 1, padding = 0, input_dilation = 1, filter_dilation = 1;
  };
  int64_t batch, channels, filters, groups;
  Axis axes[3];
};

void Convolve(const Convolution& convolution, float* out, const float* input, const float* filter);

struct SortDims { int64_t outer, length, inner; };

namespace xla::cpu::internal {

template <typename Lhs, typename Rhs, typename Out, typename Done>
void TypedMatMul(std::nullptr_t, Out* out, const Lhs* lhs, const Rhs* rhs, int64_t m, int64_t n, int64_t k,
                 bool transpose_lhs, bool transpose_rhs, Done) {
  Multiply({m, n, k, m, transpose_lhs ? k : m, transpose_rhs ? n : k, transpose_lhs, transpose_rhs}, out, lhs, rhs);
}

// The sizes arrive in runs of one per axis: input, channels, filter, its channels and filters,
// output, strides, padding before and after, input dilation, filter dilation, groups.
inline Convolution ReadConvolution(int rank, const int64_t* sizes) {
  const int64_t *input = sizes + 1, *filter = input + rank + 1, *output = filter + rank + 2;
  const int64_t *stride = output + rank, *padding = stride + rank, *dilation = padding + 2 * rank;
  Convolution convolution = {sizes[0], input[rank], filter[rank + 1], dilation[2 * rank]};
  for (int i = 0; i < rank; ++i) {
    convolution.axes[i] = {input[i], filter[i], output[i], stride[i], padding[2 * i], dilation[i], dilation[rank + i]};
  }
  return convolution;
}

template <typename Argument>
int64_t SizeOrZero(Argument argument) {
  if constexpr (std::is_integral_v<Argument>) return argument;
  return 0;  // the callback that follows the sizes
}

template <typename T, typename... Arguments>
void EigenConv2D(std::nullptr_t, T* out, const T* input, const T* filter, Arguments... arguments) {
  static_assert(sizeof...(arguments) == 22);
  const int64_t sizes[] = {SizeOrZero(arguments)...};
  Convolve(ReadConvolution(2, sizes), out, input, filter);
}

template <typename T, typename... Arguments>
void EigenConv3D(std::nullptr_t, T* out, const T* input, const T* filter, Arguments... arguments) {
  static_assert(sizeof...(arguments) == 30);
  const int64_t sizes[] = {SizeOrZero(arguments)...};
  Convolve(ReadConvolution(3, sizes), out, input, filter);
}

void TopK(int64_t rows, int64_t length, int64_t k, const float* values, float* top_values, int32_t* top_indexes);

void SortInplace(const SortDims& dims, int64_t first_slice, int64_t end_slice, const std::vector<std::byte*>& arrays,
                 const std::vector<std::size_t>& element_sizes, bool stable,
                 const std::function<bool(const void**)>* less_than);

}  // namespace xla::cpu::internal
}  // namespace tflite_builder::aot

#endif  // TFLITE_BUILDER_AOT_RUNTIME_H_

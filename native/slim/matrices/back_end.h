// The matrix back end of the built-in kernels.
//
// They are written against the library ruy, so this has the names that they use of it. Each of
// ruy's headers is made to include this one: see BUILD.bazel.
#ifndef TFLITE_BUILDER_MATRICES_BACK_END_H_
#define TFLITE_BUILDER_MATRICES_BACK_END_H_

// The tree's files count on getting these through ruy's headers.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <type_traits>
#include <vector>

namespace tflite_builder::matrices {

enum class Order { kColMajor, kRowMajor };

// Nothing is kept from one product to the next, whatever the policy.
enum class CachePolicy { kNeverCache, kCacheIfLargeSpeedup, kAlwaysCache };

struct Layout {
  int rows = 0;
  int columns = 0;
  Order order = Order::kColMajor;
};

inline void MakeSimpleLayout(int rows, int columns, Order order, Layout* layout) {
  *layout = {rows, columns, order};
}

struct AnyMatrix {
  Layout layout;
  void* values = nullptr;
  int value_size = 0;
  bool is_signed = false;
  int32_t zero_point = 0;
};

template <typename Value>
struct Matrix : AnyMatrix {
  Matrix() : AnyMatrix{{}, nullptr, sizeof(Value), std::is_signed_v<Value>} {}

  Layout* mutable_layout() { return &layout; }
  void set_data(const Value* data) { values = const_cast<Value*>(data); }
  void set_zero_point(Value value) { zero_point = value; }
  void set_cache_policy(CachePolicy) {}
};

// Says how sums become results. Each array has a value for each row of the result.
struct Scaling {
  const void* bias = nullptr;
  float lowest = -std::numeric_limits<float>::infinity();
  float highest = std::numeric_limits<float>::infinity();
  int32_t multiplier = 0;
  int32_t exponent = 0;
  const int32_t* multipliers = nullptr;
  const int32_t* exponents = nullptr;
};

template <typename Sum, typename Result>
struct MulParams : Scaling {
  void set_bias(const Sum* values) { bias = values; }
  void set_clamp_min(Result value) { lowest = value; }
  void set_clamp_max(Result value) { highest = value; }
  void set_multiplier_fixedpoint(Sum value) { multiplier = value; }
  void set_multiplier_exponent(int value) { exponent = value; }
  void set_multiplier_fixedpoint_perchannel(const Sum* values) { multipliers = values; }
  void set_multiplier_exponent_perchannel(const int* values) { exponents = values; }
};

struct Task {
  virtual ~Task() = default;
  virtual void Run() = 0;
};

// Holds an interpreter's threads and working memory.
class Context {
 public:
  struct Resources;

  Context();
  ~Context();

  void set_max_num_threads(int count) { thread_count_ = count; }
  void ClearPrepackedCache();
  Context* mutable_thread_pool() { return this; }

  template <typename SomeTask>
  void Execute(int count, SomeTask* tasks) {
    RunEach(count, tasks,
            [](void* all, std::size_t index) { static_cast<SomeTask*>(all)[index].Run(); });
  }

  // The threads start when they are first needed.
  Resources& resources();

 private:
  void RunEach(int count, void* tasks, void (*run)(void* tasks, std::size_t index));

  int thread_count_ = 1;
  std::unique_ptr<Resources> resources_;
};

void MultiplyFloats(const AnyMatrix& left, const AnyMatrix& right, const Scaling& scaling,
                    Context& context, const AnyMatrix& result);
void MultiplyIntegers(const AnyMatrix& left, const AnyMatrix& right, const Scaling& scaling,
                      Context& context, const AnyMatrix& result);

template <typename Left, typename Right, typename Sum, typename Result>
void Mul(const Matrix<Left>& left, const Matrix<Right>& right,
         const MulParams<Sum, Result>& scaling, Context* context, Matrix<Result>* result) {
  if constexpr (std::is_same_v<Sum, float>) {
    MultiplyFloats(left, right, scaling, *context, *result);
  } else {
    static_assert(sizeof(Left) == 1 && sizeof(Right) <= 2 && std::is_same_v<Sum, int32_t>,
                  "A product of integers takes bytes on the left, and at most int16 on the right.");
    MultiplyIntegers(left, right, scaling, *context, *result);
  }
}

// While one of these lives, its thread takes tiny floats for zero, which is many times as fast.
class ScopedSuppressDenormals {
 public:
  ScopedSuppressDenormals();
  ~ScopedSuppressDenormals();

 private:
  uintptr_t earlier_mode_;
};

namespace profiler {

struct ScopeLabel {
  template <typename... Text>
  explicit ScopeLabel(Text...) {}
};

}  // namespace profiler
}  // namespace tflite_builder::matrices

namespace ruy = tflite_builder::matrices;

#endif  // TFLITE_BUILDER_MATRICES_BACK_END_H_

// Shares work among the threads of a pool.
#ifndef TFLITE_BUILDER_VECTOR_WORKERS_H_
#define TFLITE_BUILDER_VECTOR_WORKERS_H_

#include <cstdint>

#include "pthreadpool.h"

namespace tflite_builder::vector {

constexpr int64_t DivideRoundingUp(int64_t number, int64_t step) {
  return (number + step - 1) / step;
}
constexpr int64_t RoundUp(int64_t number, int64_t step) {
  return DivideRoundingUp(number, step) * step;
}

// The positions from `first` up to, and without, `end`.
struct Range {
  int64_t size() const { return end - first; }

  int64_t first;
  int64_t end;
};

// Memory that is aligned for any vector. Its bytes have no value until they are written.
class Buffer {
 public:
  static constexpr int kAlignment = 64;

  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  // Makes sure of this many bytes, with some to spare behind them for a vector that starts in the
  // last. Growing loses the contents. Returns false if the system has no such memory.
  [[nodiscard]] bool Reserve(int64_t size);

  char* bytes() const { return bytes_; }

 private:
  char* bytes_ = nullptr;
  int64_t size_ = 0;
};

class Workers {
 public:
  // Without a pool, the calling thread does all the work.
  void Use(pthreadpool_t pool);

  pthreadpool_t pool() const { return pool_; }
  int count() const { return count_; }

  // Gives each worker at least this much memory of its own.
  [[nodiscard]] bool ReserveScratch(int64_t size);

  // Calls `work(range, scratch)` for pieces of the positions up to `total`. One position takes
  // about `cycles_each`, which tells whether other threads are worth their delay.
  template <typename Work>
  void Share(int64_t total, int64_t cycles_each, const Work& work) const {
    const Call call = [](const void* erased, Range range, char* scratch) {
      (*static_cast<const Work*>(erased))(range, scratch);
    };
    ShareErased(total, cycles_each, call, &work);
  }

 private:
  using Call = void (*)(const void* work, Range range, char* scratch);

  void ShareErased(int64_t total, int64_t cycles_each, Call call, const void* work) const;

  pthreadpool_t pool_ = nullptr;
  int count_ = 1;
  Buffer scratch_;
  int64_t scratch_each_ = 0;
};

}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_WORKERS_H_

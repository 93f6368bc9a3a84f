#include "vector/workers.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace tflite_builder::vector {
namespace {

// Starting the other threads and waiting for them takes a few thousand cycles.
constexpr int64_t kLeastCyclesToShare = 12'000;

// A fast core takes over pieces from a slow one, so each thread starts with several.
constexpr int kPiecesPerWorker = 4;

constexpr int64_t kHugePage = 2 << 20;

}  // namespace

Buffer::~Buffer() { std::free(bytes_); }

bool Buffer::Reserve(int64_t size) {
  if (bytes_ && size <= size_) return true;
  std::free(bytes_);
  bytes_ = nullptr;
  if (size > PTRDIFF_MAX - kAlignment) return false;

  const bool is_huge = size >= kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_huge ? kHugePage : kAlignment, size + kAlignment) != 0)
    return false;
  // Huge pages spare the first run most of its page faults. The system is free to refuse them.
  if (is_huge) madvise(memory, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  bytes_ = static_cast<char*>(memory);
  size_ = size;
  return true;
}

void Workers::Use(pthreadpool_t pool) {
  pool_ = pool;
  count_ = pthreadpool_get_threads_count(pool);
}

bool Workers::ReserveScratch(int64_t size) {
  scratch_each_ = std::max(scratch_each_, RoundUp(size, Buffer::kAlignment) + Buffer::kAlignment);
  return scratch_.Reserve(scratch_each_ * count_);
}

void Workers::ShareErased(int64_t total, int64_t cycles_each, Call call, const void* work) const {
  if (count_ == 1 || total == 1 || total * cycles_each < kLeastCyclesToShare) {
    call(work, {0, total}, scratch_.bytes());
    return;
  }
  const int64_t pieces = std::min<int64_t>(total, count_ * kPiecesPerWorker);
  auto do_piece = [&](size_t worker, size_t piece) {
    const int64_t number = piece;
    const Range range = {total * number / pieces, total * (number + 1) / pieces};
    call(work, range, scratch_.bytes() + worker * scratch_each_);
  };
  const auto task = [](void* erased, size_t worker, size_t piece) {
    (*static_cast<decltype(do_piece)*>(erased))(worker, piece);
  };
  pthreadpool_parallelize_1d_with_thread(pool_, task, &do_piece, pieces,
                                         PTHREADPOOL_FLAG_DISABLE_DENORMALS);
}

}  // namespace tflite_builder::vector

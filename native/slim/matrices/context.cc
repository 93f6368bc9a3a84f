#include <cstdlib>

#include "matrices/resources.h"

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace tflite_builder::matrices {
namespace {

// These read and write the register that controls floats, and name its bits that flush tiny ones.
#if defined(__SSE__)
constexpr uintptr_t kFlushBits = 0x8040;
uintptr_t FloatMode() { return _mm_getcsr(); }
void SetFloatMode(uintptr_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
constexpr uintptr_t kFlushBits = 1 << 24;
uintptr_t FloatMode() { return __builtin_arm_rsr64("fpcr"); }
void SetFloatMode(uintptr_t mode) { __builtin_arm_wsr64("fpcr", mode); }
#elif defined(__ARM_FP)
constexpr uintptr_t kFlushBits = 1 << 24;
uintptr_t FloatMode() { return __builtin_arm_get_fpscr(); }
void SetFloatMode(uintptr_t mode) { __builtin_arm_set_fpscr(mode); }
#else
constexpr uintptr_t kFlushBits = 0;
uintptr_t FloatMode() { return 0; }
void SetFloatMode(uintptr_t) {}
#endif

}  // namespace

ScopedSuppressDenormals::ScopedSuppressDenormals() : earlier_mode_(FloatMode()) {
  SetFloatMode(earlier_mode_ | kFlushBits);
}

ScopedSuppressDenormals::~ScopedSuppressDenormals() { SetFloatMode(earlier_mode_); }

Context::Context() = default;
Context::~Context() = default;

void Context::ClearPrepackedCache() { resources_.reset(); }

Context::Resources& Context::resources() {
  if (!resources_ || resources_->thread_count != thread_count_) {
    resources_ = std::make_unique<Resources>();
    resources_->thread_count = thread_count_;
    if (thread_count_ > 1) resources_->workers.Use(pthreadpool_create(thread_count_));
  }
  return *resources_;
}

void Context::RunEach(int count, void* tasks, void (*run)(void* tasks, std::size_t index)) {
  // The kernel has already decided that each task is worth a thread.
  constexpr int64_t kCyclesEach = 1'000'000;
  resources().workers.Share(count, kCyclesEach, [=](vector::Range range, char*) {
    for (int64_t index = range.first; index < range.end; ++index) run(tasks, index);
  });
}

void RequireMemory(bool is_reserved) {
  if (!is_reserved) std::abort();
}

}  // namespace tflite_builder::matrices

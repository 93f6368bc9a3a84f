#include "delegate/arena.h"

#include <algorithm>

#include "vector/workers.h"

namespace tflite_builder::delegate {

int64_t ArenaPlan::Place(int64_t size, int step, int last_step) {
  const auto has_ended = [step](const Block& block) { return block.last_step < step; };
  blocks_.erase(std::remove_if(blocks_.begin(), blocks_.end(), has_ended), blocks_.end());

  size = vector::RoundUp(size, vector::Buffer::kAlignment);
  int64_t offset = 0;
  auto next = blocks_.begin();
  for (; next != blocks_.end() && next->offset - offset < size; ++next) offset = next->end;
  blocks_.insert(next, {offset, offset + size, last_step});
  size_ = std::max(size_, offset + size);
  return offset;
}

}  // namespace tflite_builder::delegate

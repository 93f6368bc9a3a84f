// Gives each value a place in one block of memory, which others take once it is no longer needed.
#ifndef TFLITE_BUILDER_DELEGATE_ARENA_H_
#define TFLITE_BUILDER_DELEGATE_ARENA_H_

#include <cstdint>
#include <vector>

namespace tflite_builder::delegate {

class ArenaPlan {
 public:
  // Returns the lowest offset that is free from `step` on. Steps must come in order.
  int64_t Place(int64_t size, int step, int last_step);

  int64_t size() const { return size_; }

 private:
  struct Block {
    int64_t offset;
    int64_t end;
    int last_step;
  };

  std::vector<Block> blocks_;  // They are sorted by offset.
  int64_t size_ = 0;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_ARENA_H_

// STABLEHLO_RNG_BIT_GENERATOR, with two generators from "Parallel Random Numbers: As Easy as
// 1, 2, 3" (Salmon and others, 2011). The state is a key and a counter, and each value of the
// counter gives one block of the output. Both outputs are little-endian, as every target is.
#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/support/tensors.h"
#include "runtime/kernel.h"

namespace tflite_builder::kernels {
namespace {

using Block = std::array<uint32_t, 4>;

uint32_t Low(uint64_t value) { return static_cast<uint32_t>(value); }
uint32_t High(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

// This is Philox-4x32-10.
Block Philox(uint64_t key, uint64_t counter, uint64_t upper_counter) {
  constexpr uint64_t kMultipliers[] = {0xD2511F53, 0xCD9E8D57};
  constexpr uint32_t kKeySteps[] = {0x9E3779B9, 0xBB67AE85};
  Block words = {Low(counter), High(counter), Low(upper_counter), High(upper_counter)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = words[0] * kMultipliers[0];
    const uint64_t second = words[2] * kMultipliers[1];
    words = {High(second) ^ words[1] ^ (Low(key) + round * kKeySteps[0]), Low(second),
             High(first) ^ words[3] ^ (High(key) + round * kKeySteps[1]), Low(first)};
  }
  return words;
}

// This is Threefry-2x32-20, which fills only half of the block.
Block Threefry(uint64_t key, uint64_t counter) {
  constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr uint32_t kParity = 0x1BD11BDA;
  const uint32_t keys[] = {Low(key), High(key), Low(key) ^ High(key) ^ kParity};
  uint32_t first = Low(counter) + keys[0];
  uint32_t second = High(counter) + keys[1];
  for (int round = 0; round < 20; ++round) {
    const int rotation = kRotations[round % 8];
    first += second;
    second = ((second << rotation) | (second >> (32 - rotation))) ^ first;
    if (round % 4 == 3) {
      const uint32_t injection = round / 4 + 1;
      first += keys[injection % 3];
      second += keys[(injection + 1) % 3] + injection;
    }
  }
  return {first, second};
}

class RandomBits : public Kernel {
  // The schema's other two algorithms, DEFAULT and PHILOX, are the same.
  static constexpr uint8_t kThreefry = 2;

 public:
  explicit RandomBits(const StoredNode& stored)
      : is_threefry_(stored.options().Scalar<uint8_t>(0) == kThreefry) {}

  TfLiteStatus Prepare(Node node) override {
    const Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape == Shape{2} || (shape == Shape{3} && !is_threefry_),
            "The state must be a vector of two numbers. For Philox it may have three.");
    // Only the model says what shape the random bits have.
    TF_LITE_ENSURE_STATUS(node.Resize(node.output(1), ShapeOf(node.output(1))));
    return node.Resize(node.output(0), shape);
  }

  TfLiteStatus Run(Node node) override {
    const std::size_t state_size = node.input(0).bytes;
    uint64_t state[3];
    std::memcpy(state, node.input(0).data.raw, state_size);
    const uint64_t key = state[0];
    uint64_t& counter = state[1];
    // As in the reference, the counter does not carry into its upper half.
    const uint64_t upper_counter = state_size == sizeof(state) ? state[2] : key;

    TfLiteTensor& bits = node.output(1);
    const std::size_t block_size = is_threefry_ ? sizeof(Block) / 2 : sizeof(Block);
    for (std::size_t done = 0; done < bits.bytes; done += block_size, ++counter) {
      const Block block =
          is_threefry_ ? Threefry(key, counter) : Philox(key, counter, upper_counter);
      std::memcpy(bits.data.raw + done, block.data(), std::min(block_size, bits.bytes - done));
    }
    std::memcpy(node.output(0).data.raw, state, state_size);
    return kTfLiteOk;
  }

 private:
  const bool is_threefry_;
};

}  // namespace

TfLiteRegistration* RegisterStablehloRngBitGenerator() { return RegistrationOf<RandomBits>(); }

}  // namespace tflite_builder::kernels

// SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND. The space, with its margins, is cut into blocks, and
// each place within a block has batches of its own. The spatial axes follow the batch axis.
#include <climits>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"

namespace tflite_builder::kernels {
namespace {

class SpaceAndBatch : public SizedByInputs<1, 2> {
 protected:
  TfLiteStatus ReadBlock(Node node) {
    const int64_t spatial_rank = ElementCount(node.input(1));
    REQUIRE(node, spatial_rank < RankOf(node.input(0)), "The block has too many axes.");
    Sizes block;
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, spatial_rank, block));
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 2, 2 * spatial_rank, margins_));
    block_.assign(block.begin(), block.end());
    places_ = 1;
    for (const int size : block_) {
      places_ *= size;
      REQUIRE(node, 0 < places_ && places_ <= INT_MAX, "A block cannot have a size of %d.", size);
    }
    for (const int64_t margin : margins_) REQUIRE(node, margin >= 0, "A margin is negative.");
    return RequireSameScale(node, node.input(0), node.output());
  }

  int64_t BothMargins(int axis) const { return margins_[2 * axis] + margins_[2 * axis + 1]; }

  // Copies one box for each place within a block.
  void CopyPlaces(Node node, bool to_batches) const {
    const TfLiteTensor& space = to_batches ? node.input(0) : node.output();
    const TfLiteTensor& batches = to_batches ? node.output() : node.input(0);
    if (ElementCount(space) == 0) return;
    const Copier copier(node.input(0), node.output());
    std::vector<int> place(block_.size());
    int64_t first_batch = 0;
    do {
      Shape box = ShapeOf(space);
      Walk in_space = InOrder(space);
      Walk in_batches = InOrder(batches);
      in_batches.start = first_batch * in_batches.steps[0];
      for (std::size_t spatial = 0; spatial < block_.size(); ++spatial) {
        const int axis = spatial + 1;
        const int size = block_[spatial];
        // In block number n, this place is at n * size - shift. It is in a margin for some blocks.
        const int64_t shift = margins_[2 * spatial] - place[spatial];
        const int64_t first_block = (shift + size - 1) / size;
        const int64_t end_block = (shift + box[axis] + size - 1) / size;
        box[axis] = end_block - first_block;
        if (box[axis] == 0) break;
        in_batches.start += first_block * in_batches.steps[axis];
        in_space.start += (first_block * size - shift) * in_space.steps[axis];
        in_space.steps[axis] *= size;
      }
      copier.CopyBox(box, to_batches ? in_space : in_batches, to_batches ? in_batches : in_space);
      first_batch += box[0];
    } while (Advance(place, block_));
  }

  Shape block_;
  int64_t places_ = 1;

 private:
  Sizes margins_;
};

class SpaceToBatch : public SpaceAndBatch {
 public:
  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(ReadBlock(node));
    Sizes sizes = SizesOf(node.input(0));
    sizes[0] *= places_;
    for (std::size_t spatial = 0; spatial < block_.size(); ++spatial) {
      const int64_t padded = sizes[spatial + 1] + BothMargins(spatial);
      REQUIRE(node, padded % block_[spatial] == 0,
              "With its margins, axis %zu must be a whole number of blocks.", spatial + 1);
      sizes[spatial + 1] = padded / block_[spatial];
    }
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    FillWithZero(node.output());
    CopyPlaces(node, /*to_batches=*/true);
    return kTfLiteOk;
  }
};

class BatchToSpace : public SpaceAndBatch {
 public:
  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(ReadBlock(node));
    Sizes sizes = SizesOf(node.input(0));
    REQUIRE(node, sizes[0] % places_ == 0, "The batches must make a whole number of blocks.");
    sizes[0] /= places_;
    for (std::size_t spatial = 0; spatial < block_.size(); ++spatial) {
      sizes[spatial + 1] = sizes[spatial + 1] * block_[spatial] - BothMargins(spatial);
    }
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    CopyPlaces(node, /*to_batches=*/false);
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterSpaceToBatch() { return RegistrationOf<SpaceToBatch>(); }
TfLiteRegistration* RegisterBatchToSpace() { return RegistrationOf<BatchToSpace>(); }

}  // namespace tflite_builder::kernels

// GATHER and GATHER_ND, which copy the rows that a tensor of indices names.
#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

TfLiteStatus RequireInRange(Node node, int64_t index, int size) {
  REQUIRE(node, 0 <= index && index < size, "The index %lld is outside an axis of size %d.",
          static_cast<long long>(index), size);
  return kTfLiteOk;
}

// The indices choose along one axis. Both inputs may start with the same batch axes, and then each
// batch has indices of its own.
class Gather : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<TfLiteGatherParams>();
    const Sizes table = SizesOf(node.input(0));
    const Sizes indices = SizesOf(node.input(1));
    const int index_rank = indices.size();
    TF_LITE_ENSURE_STATUS(ResolveAxis(node, options.axis, table.size(), axis_));
    batch_rank_ = options.batch_dims < 0 ? options.batch_dims + index_rank : options.batch_dims;
    REQUIRE(node, 0 <= batch_rank_ && batch_rank_ <= axis_ && batch_rank_ <= index_rank,
            "A batch_dims of %d does not fit the axis and the indices.", options.batch_dims);
    for (int axis = 0; axis < batch_rank_; ++axis) {
      REQUIRE(node, table[axis] == indices[axis], "The inputs differ in batch axis %d.", axis);
    }

    Sizes sizes(table.begin(), table.begin() + axis_);
    sizes.insert(sizes.end(), indices.begin() + batch_rank_, indices.end());
    sizes.insert(sizes.end(), table.begin() + axis_ + 1, table.end());
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& table = node.input(0);
    const int rows = table.dims->data[axis_];
    const std::vector<int64_t> indices = ReadIntegers(node.input(1));
    for (const int64_t index : indices) TF_LITE_ENSURE_STATUS(RequireInRange(node, index, rows));

    const int64_t blocks = CountBetween(table, 0, axis_);
    const int64_t blocks_per_batch = CountBetween(table, batch_rank_, axis_);
    const int64_t indices_per_batch = indices.size() / CountBetween(table, 0, batch_rank_);
    const int64_t row_length = CountBetween(table, axis_ + 1, RankOf(table));
    const Copier copier(table, node.output());
    int64_t written = 0;
    for (int64_t block = 0; block < blocks; ++block) {
      const int64_t* chosen = &indices[block / blocks_per_batch * indices_per_batch];
      for (int64_t index = 0; index < indices_per_batch; ++index, written += row_length) {
        copier.CopyRun((block * rows + chosen[index]) * row_length, written, row_length);
      }
    }
    return kTfLiteOk;
  }

 private:
  int axis_ = 0;
  int batch_rank_ = 0;
};

// The last axis of the indices holds coordinates in the table's first axes.
class GatherNd : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const Sizes table = SizesOf(node.input(0));
    Sizes sizes = SizesOf(node.input(1));
    REQUIRE(node, !sizes.empty() && sizes.back() <= RankOf(node.input(0)),
            "The last axis of the indices must hold at most %zu coordinates.", table.size());
    coordinates_ = sizes.back();
    sizes.pop_back();
    sizes.insert(sizes.end(), table.begin() + coordinates_, table.end());
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& table = node.input(0);
    REQUIRE(node, ElementCount(table) > 0, "There is nothing to gather from an empty tensor.");
    const std::vector<int64_t> indices = ReadIntegers(node.input(1));
    const int64_t row_length = CountBetween(table, coordinates_, RankOf(table));
    const int64_t total = ElementCount(node.output());
    const Copier copier(table, node.output());
    auto coordinate = indices.begin();
    for (int64_t written = 0; written < total; written += row_length) {
      int64_t row = 0;
      for (int axis = 0; axis < coordinates_; ++axis, ++coordinate) {
        TF_LITE_ENSURE_STATUS(RequireInRange(node, *coordinate, table.dims->data[axis]));
        row = row * table.dims->data[axis] + *coordinate;
      }
      copier.CopyRun(row * row_length, written, row_length);
    }
    return kTfLiteOk;
  }

 private:
  int coordinates_ = 0;
};

}  // namespace

TfLiteRegistration* RegisterGather() { return RegistrationOf<Gather>(); }
TfLiteRegistration* RegisterGatherNd() { return RegistrationOf<GatherNd>(); }

}  // namespace tflite_builder::kernels

// FULLY_CONNECTED for the weights that the tree lacks or misreads.
#include <optional>
#include <string_view>

#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"
#include "kernels/weights/four_bit_inputs.h"
#include "kernels/weights/inputs.h"
#include "kernels/weights/product.h"

namespace tflite_builder::kernels {
namespace {

constexpr int kInput = 0;
constexpr int kWeights = 1;

constexpr int kQuantSpecSlot = 5;

// Every known `quant_spec` is for int2, so a runtime without that type leaves their code out.
constexpr bool kHasQuantSpecs = IsKept(kTfLiteInt2);

class FullyConnected : public Kernel {
 public:
  explicit FullyConnected(const StoredNode& stored) : product_(stored, Operands{}) {
    const std::string_view quant_spec = stored.options().Bytes(kQuantSpecSlot);
    has_quant_spec_ = !quant_spec.empty();
    if (kHasQuantSpecs && has_quant_spec_) four_bit_inputs_.emplace(quant_spec);
  }

  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<TfLiteFullyConnectedParams>();
    REQUIRE(node, RankOf(node.input(kWeights)) == 2, "A dense layer's weights must have two axes.");
    REQUIRE(node, kHasQuantSpecs || !has_quant_spec_, "The option quant_spec needs int2 weights.");
    TF_LITE_ENSURE_STATUS(product_.Prepare(node, /*unit_axis=*/0, options.activation));
    if (kHasQuantSpecs && has_quant_spec_) {
      TF_LITE_ENSURE_STATUS(four_bit_inputs_->Prepare(node, product_));
    }

    const int units = ShapeOf(node.input(kWeights))[0];
    const int depth = ShapeOf(node.input(kWeights))[1];
    Shape shape = ShapeOf(node.input(kInput));
    const bool ends_in_depth = !shape.empty() && shape.back() == depth;
    const bool can_be_cut = !options.keep_num_dims && depth > 0 && ElementCount(shape) % depth == 0;
    REQUIRE(node, ends_in_depth || can_be_cut,
            "The input does not consist of rows of %d values, as the weights need.", depth);
    if (ends_in_depth) shape.pop_back();
    if (!options.keep_num_dims) {
      const int64_t rows = ends_in_depth ? ElementCount(shape) : ElementCount(shape) / depth;
      REQUIRE(node, rows <= INT32_MAX, "The input has too many rows.");
      shape = {static_cast<int>(rows)};
    }
    shape.push_back(units);
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    if (kHasQuantSpecs && has_quant_spec_) {
      four_bit_inputs_->Run(node, product_);
      return kTfLiteOk;
    }
    const int units = ShapeOf(node.input(kWeights))[0];
    const int64_t depth = ShapeOf(node.input(kWeights))[1];
    const int64_t row_count = ElementCount(node.output()) / units;
    InputRows rows;
    for (int64_t first = 0; first < row_count; first += rows.count()) {
      rows.Reset(row_count - first, depth);
      for (int row = 0; row < rows.count(); ++row) {
        const Span span = {(first + row) * depth, depth};
        rows.scale(row) = product_.ReadInput(node, span, rows.values(row));
      }
      product_.Multiply(node, rows, {0, units, /*unit_stride=*/depth}, first);
    }
    return kTfLiteOk;
  }

  WeightBlocks weight_blocks() const override { return product_.weight_scales().Blocks(); }

 private:
  Product product_;
  bool has_quant_spec_;
  std::optional<FourBitInputs> four_bit_inputs_;
};

}  // namespace

TfLiteRegistration* RegisterFullyConnected() { return RegistrationOf<FullyConnected>(); }

}  // namespace tflite_builder::kernels

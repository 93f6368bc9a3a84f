// EMBEDDING_LOOKUP, which copies entries of a table or turns them into floats.
#include <cstring>
#include <vector>

#include "kernels/support/for_type.h"
#include "kernels/support/packed.h"
#include "kernels/support/tensors.h"
#include "kernels/weights/real_rows.h"
#include "kernels/weights/scales.h"

namespace tflite_builder::kernels {
namespace {

constexpr int kIds = 0;
constexpr int kTable = 1;

void CopyEntries(const TfLiteTensor& table, const std::vector<int64_t>& ids, int64_t entry_size,
                 TfLiteTensor& output) {
  const std::size_t entry_bytes = entry_size * ValueSize(table.type);
  char* destination = ValuesOf<char>(output);
  for (const int64_t id : ids) {
    std::memcpy(destination, ValuesOf<char>(table) + id * entry_bytes, entry_bytes);
    destination += entry_bytes;
  }
}

void CopyPackedEntries(const TfLiteTensor& table, const std::vector<int64_t>& ids,
                       int64_t entry_size, TfLiteTensor& output) {
  std::vector<int8_t> values(ElementCount(output));
  int8_t* destination = values.data();
  for (const int64_t id : ids) {
    Unpack(table.type, table.data.data, id * entry_size, entry_size, destination);
    destination += entry_size;
  }
  Pack(table.type, values.data(), values.size(), output.data.data);
}

class EmbeddingLookup : public Kernel {
 public:
  explicit EmbeddingLookup(const StoredNode& stored) : scales_(stored.InputQuantization(kTable)) {}

  TfLiteStatus Prepare(Node node) override {
    const TfLiteTensor& table = node.input(kTable);
    REQUIRE(node, RankOf(node.input(kIds)) == 1, "The ids to look up must have one axis.");
    REQUIRE(node, RankOf(table) >= 2, "An embedding table must have at least two axes.");
    if (table.type != node.output().type) TF_LITE_ENSURE_STATUS(scales_.Prepare(node, table));
    Shape shape = ShapeOf(table);
    shape[0] = ElementCount(node.input(kIds));
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& table = node.input(kTable);
    TfLiteTensor& output = node.output();
    const std::vector<int64_t> ids = ReadIntegers(node.input(kIds));
    const int entries = ShapeOf(table)[0];
    for (const int64_t id : ids) {
      REQUIRE(node, 0 <= id && id < entries, "The id %d is outside a table of %d entries.",
              static_cast<int>(id), entries);
    }

    const int64_t entry_size = ElementCount(table) / entries;
    if (table.type == output.type) {
      (IsPacked(table.type) ? CopyPackedEntries : CopyEntries)(table, ids, entry_size, output);
      return kTfLiteOk;
    }
    return ForType<float, Float16>(node, output.type, [&](auto zero) {
      auto* reals = ValuesOf<decltype(zero)>(output);
      RealRows rows(table, scales_);
      const int64_t rows_per_entry = entry_size / rows.width();
      for (const int64_t id : ids) {
        for (int64_t row = 0; row < rows_per_entry; ++row) {
          rows.Read(id * rows_per_entry + row, reals);
          reals += rows.width();
        }
      }
    });
  }

 private:
  Scales scales_;
};

}  // namespace

TfLiteRegistration* RegisterEmbeddingLookup() { return RegistrationOf<EmbeddingLookup>(); }

}  // namespace tflite_builder::kernels

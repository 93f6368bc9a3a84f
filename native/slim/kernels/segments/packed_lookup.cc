// HASHTABLE_LOOKUP of values that share bytes. The tree's kernel copies rows as whole bytes.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/support/packed.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace {

class PackedLookup : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const Shape sought = ShapeOf(node.input(kSought));
    Shape shape = ShapeOf(node.input(kTable));
    REQUIRE(node, sought.size() == 1, "The keys to look up must be a vector.");
    REQUIRE(node, !shape.empty() && ShapeOf(node.input(kKeys)) == Shape{shape[0]},
            "The table must have one row for each of its keys.");
    shape[0] = sought[0];
    TF_LITE_ENSURE_STATUS(node.Resize(node.output(kRows), shape));
    return node.Resize(node.output(kHits), sought);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& table = node.input(kTable);
    const std::vector<int64_t> keys = ReadIntegers(node.input(kKeys));  // They are sorted.
    const std::vector<int64_t> sought = ReadIntegers(node.input(kSought));
    std::vector<int8_t> rows(ElementCount(node.output(kRows)));
    const int64_t row_size = rows.size() / sought.size();
    for (std::size_t index = 0; index < sought.size(); ++index) {
      const auto key = std::lower_bound(keys.begin(), keys.end(), sought[index]);
      const bool is_hit = key != keys.end() && *key == sought[index];
      ValuesOf<uint8_t>(node.output(kHits))[index] = is_hit;
      if (!is_hit || row_size == 0) continue;
      const int64_t first = (key - keys.begin()) * row_size;
      Unpack(table.type, table.data.data, first, row_size, &rows[index * row_size]);
    }
    if (!rows.empty()) Pack(table.type, rows.data(), rows.size(), node.output(kRows).data.data);
    return kTfLiteOk;
  }

 private:
  enum Input { kSought, kKeys, kTable };
  enum Output { kRows, kHits };
};

}  // namespace

TfLiteRegistration* RegisterPackedHashtableLookup() { return RegistrationOf<PackedLookup>(); }

}  // namespace tflite_builder::kernels

// Every language binding asks BuiltinOpResolver for its kernels, so defining that class here makes
// them all selective. The selection is in tables, which compile in an instant where this does not.
#include "runtime/forms.h"
#include "tensorflow/lite/core/kernels/register.h"
#include "tensorflow/lite/tflite_with_xnnpack_optional.h"

tflite::ops::builtin::BuiltinOpResolver::BuiltinOpResolver() {
  const TfLiteRegistration* chosen_later = tflite_builder::NoKernelYet();
  for (const auto* listed = tflite_builder::kListedOps; listed->newest_version; ++listed) {
    if (listed->custom_name) {
      AddCustom(listed->custom_name, chosen_later, listed->oldest_version, listed->newest_version);
    } else {
      AddBuiltin(BuiltinOperator(listed->op), chosen_later, listed->oldest_version,
                 listed->newest_version);
    }
  }
  // In a runtime without XNNPACK, this creates no delegate.
  delegate_creators_.push_back([](TfLiteContext* context) {
    return MaybeCreateXNNPACKDelegate(context, XNNPackQS8Options::default_value);
  });
}

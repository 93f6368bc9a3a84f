// Makes the calls of a CALLS file, as guest/wire.py describes it, through the C API.
// The programs that include it are short-lived and little-endian, so it frees little and swaps no bytes.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/c/common.h"

enum { kMaxRank = 16 };

// An artifact's headers may be older than these types, so they go by their numbers.
enum { kInt4Type = 18, kInt2Type = 20, kUInt4Type = 21 };

// Returns 8 unless several values share a byte. The first of those is in the lowest bits.
static int PackedBits(const TfLiteTensor* tensor) {
  const int type = TfLiteTensorType(tensor);
  if (type == kInt2Type) return 2;
  return type == kInt4Type || type == kUInt4Type ? 4 : 8;
}

typedef struct {
  char* name;
  char* type;
  int rank;
  int dims[kMaxRank];
  uint32_t size;
  char* data;
} Input;

static uint32_t ReadNumber(FILE* file) {
  uint32_t number;
  if (fread(&number, sizeof number, 1, file) != 1) abort();
  return number;
}

// A zero follows the bytes, so that they can serve as text.
static char* ReadBytes(FILE* file, uint32_t size) {
  char* bytes = (char*)calloc((size_t)size + 1, 1);
  if (!bytes || fread(bytes, 1, size, file) != size) abort();
  return bytes;
}

static char* ReadText(FILE* file) { return ReadBytes(file, ReadNumber(file)); }

static void ReadInput(FILE* file, Input* input) {
  input->name = ReadText(file);
  input->type = ReadText(file);
  input->rank = ReadNumber(file);
  if (input->rank > kMaxRank) abort();
  for (int i = 0; i < input->rank; ++i) input->dims[i] = ReadNumber(file);
  input->size = ReadNumber(file);
  input->data = ReadBytes(file, input->size);
}

static void PackInput(Input* input, int bits) {
  const int per_byte = 8 / bits;
  for (uint32_t i = 0; i < input->size; ++i) {
    const int value = input->data[i] & ((1 << bits) - 1);
    const int earlier_values = i % per_byte ? input->data[i / per_byte] : 0;
    input->data[i / per_byte] = earlier_values | value << (i % per_byte * bits);
  }
  input->size = (input->size + per_byte - 1) / per_byte;
}

static TfLiteStatus FillTensor(TfLiteTensor* tensor, Input* input) {
  if (PackedBits(tensor) < 8) PackInput(input, PackedBits(tensor));
  if (TfLiteTensorType(tensor) == kTfLiteString) {
    // The C API has no call for strings. They own their memory, which the runtime frees.
    free(tensor->data.raw);
    tensor->bytes = input->size;
    tensor->data.raw = (char*)malloc(input->size);
  }
  return TfLiteTensorCopyFromBuffer(tensor, input->data, input->size);
}

// Reads a call as far as its outputs, and sets its inputs. A call with no signature key goes to the
// first subgraph, and then `chosen` becomes null.
static TfLiteStatus PrepareCall(TfLiteInterpreter* interpreter, FILE* calls, TfLiteSignatureRunner** chosen) {
  char* key = ReadText(calls);
  TfLiteSignatureRunner* signature = *key ? TfLiteInterpreterGetSignatureRunner(interpreter, key) : NULL;
  if (*key && !signature) return kTfLiteError;
  *chosen = signature;
  free(key);

  const uint32_t count = ReadNumber(calls);
  Input* inputs = (Input*)calloc(count + 1, sizeof *inputs);  // The spare one avoids an allocation of nothing.
  for (uint32_t i = 0; i < count; ++i) {
    Input* input = &inputs[i];
    ReadInput(calls, input);
    TF_LITE_ENSURE_STATUS(
        signature ? TfLiteSignatureRunnerResizeInputTensor(signature, input->name, input->dims, input->rank)
                  : TfLiteInterpreterResizeInputTensor(interpreter, i, input->dims, input->rank));
  }
  TF_LITE_ENSURE_STATUS(signature ? TfLiteSignatureRunnerAllocateTensors(signature)
                                  : TfLiteInterpreterAllocateTensors(interpreter));
  for (uint32_t i = 0; i < count; ++i) {
    TfLiteTensor* tensor = signature ? TfLiteSignatureRunnerGetInputTensor(signature, inputs[i].name)
                                     : TfLiteInterpreterGetInputTensor(interpreter, i);
    TF_LITE_ENSURE_STATUS(FillTensor(tensor, &inputs[i]));
    free(inputs[i].name);
    free(inputs[i].type);
    free(inputs[i].data);
  }
  free(inputs);
  return kTfLiteOk;
}

static TfLiteStatus Invoke(TfLiteInterpreter* interpreter, TfLiteSignatureRunner* signature) {
  return signature ? TfLiteSignatureRunnerInvoke(signature) : TfLiteInterpreterInvoke(interpreter);
}

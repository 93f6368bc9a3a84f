// The main function of the runners for C and C++, and how they write a RESULTS file.
// guest/wire.py describes their arguments and files.
#include <stdarg.h>
#include <string.h>

#include "calls.h"

// Each runner defines this.
static TfLiteStatus RunModel(const char* path, FILE* calls, FILE* results);

// A RESULTS file starts with one of these, which says whether XNNPACK ran any part of the model.
enum { kNotApplied, kApplied, kUnknown };

static char error_message[4096];

static void AppendError(void* unused, const char* format, va_list arguments) {
  const size_t length = strlen(error_message);
  vsnprintf(error_message + length, sizeof error_message - length, format, arguments);
}

static void WriteNumber(FILE* file, uint32_t number) { fwrite(&number, sizeof number, 1, file); }

static void WriteBytes(FILE* file, const void* bytes, size_t size) {
  WriteNumber(file, size);
  if (size) fwrite(bytes, 1, size, file);
}

static void WriteUnpacked(FILE* file, const TfLiteTensor* tensor) {
  const int bits = PackedBits(tensor);
  const int per_byte = 8 / bits;
  const int levels = 1 << bits;
  const int is_signed = (int)TfLiteTensorType(tensor) != kUInt4Type;
  const unsigned char* bytes = (const unsigned char*)TfLiteTensorData(tensor);
  uint32_t count = 1;
  for (int i = 0; i < TfLiteTensorNumDims(tensor); ++i) count *= TfLiteTensorDim(tensor, i);
  WriteNumber(file, count);
  for (uint32_t i = 0; i < count; ++i) {
    const int value = (bytes[i / per_byte] >> (i % per_byte * bits)) % levels;
    fputc(is_signed && value >= levels / 2 ? value - levels : value, file);
  }
}

// Returns the name of the NumPy type that the tensor travels as.
static const char* TypeName(const TfLiteTensor* tensor) {
  // These are in the order of TfLiteType. The last row is for the types that NumPy lacks.
  static const char* const kTypes[] = {
      "",          "float32", "int32",   "uint8",   "int64",      "string", "bool", "int16",
      "complex64", "int8",    "float16", "float64", "complex128", "uint64", "",     "",
      "uint32",    "uint16",
      "int8",      "uint16",  "int8",    "uint8",   "int8",       "int8"};
  const size_t type = TfLiteTensorType(tensor);
  return type < sizeof kTypes / sizeof *kTypes ? kTypes[type] : "";
}

static void WriteTensor(FILE* file, const char* name, const TfLiteTensor* tensor) {
  const char* type = TypeName(tensor);
  WriteBytes(file, name, strlen(name));
  WriteBytes(file, type, strlen(type));
  WriteNumber(file, TfLiteTensorNumDims(tensor));
  for (int i = 0; i < TfLiteTensorNumDims(tensor); ++i) WriteNumber(file, TfLiteTensorDim(tensor, i));
  if (PackedBits(tensor) < 8) {
    WriteUnpacked(file, tensor);
  } else {
    WriteBytes(file, TfLiteTensorData(tensor), TfLiteTensorByteSize(tensor));
  }
}

// Leaves the results, or the runtime's refusal. Returns 0 unless a file cannot be read or written.
static int RunAndRecord(const char* model_path, const char* calls_path, const char* results_path) {
  // The file is written under another name, so that a crash leaves no half of a result.
  char draft_path[4096], refusal_path[4096];
  snprintf(draft_path, sizeof draft_path, "%s-draft", results_path);
  snprintf(refusal_path, sizeof refusal_path, "%s.error", results_path);
  FILE* calls = fopen(calls_path, "rb");
  FILE* draft = fopen(draft_path, "wb");
  if (!calls || !draft) {
    perror("fopen");
    return 1;
  }

  error_message[0] = '\0';
  const int succeeded = RunModel(model_path, calls, draft) == kTfLiteOk;
  if (!succeeded) {
    draft = freopen(draft_path, "w", draft);  // This discards the results so far.
    fputs(error_message, draft);
  }
  fclose(calls);
  if (fclose(draft) || rename(draft_path, succeeded ? results_path : refusal_path)) {
    perror(draft_path);
    return 1;
  }
  return 0;
}

int main(int argc, char** argv) {
  for (int i = 1; i + 2 < argc; i += 3) {
    if (RunAndRecord(argv[i], argv[i + 1], argv[i + 2])) return 1;
  }
  return 0;
}

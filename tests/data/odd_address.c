// Runs a model from memory that starts some bytes past an aligned address: odd_address MODEL OFFSET
// It prints a checksum of the first output, or "refused".
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/lite/c/c_api.h"

enum { kMostBytes = 4 << 20 };
static _Alignas(64) char memory[kMostBytes];

int main(int argc, char** argv) {
  char* start = memory + atoi(argv[2]);
  const size_t size = fread(start, 1, kMostBytes - 64, fopen(argv[1], "rb"));
  TfLiteModel* model = TfLiteModelCreate(start, size);
  if (!model) return puts("refused") < 0;

  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, NULL);
  if (!interpreter || TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk) return 1;
  TfLiteTensor* input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  memset(TfLiteTensorData(input), 0x3d, TfLiteTensorByteSize(input));
  if (TfLiteInterpreterInvoke(interpreter) != kTfLiteOk) return 1;

  const TfLiteTensor* output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  const unsigned char* bytes = TfLiteTensorData(output);
  unsigned checksum = 0;
  for (size_t i = 0; i < TfLiteTensorByteSize(output); ++i) checksum = checksum * 31 + bytes[i];
  printf("%u\n", checksum);
}

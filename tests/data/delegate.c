// An external delegate that takes no nodes, and says that it was asked.
#include <stdio.h>

#include "tensorflow/lite/core/c/common.h"

int times_applied;

static TfLiteStatus Prepare(TfLiteContext* context, TfLiteDelegate* delegate) {
  ++times_applied;
  puts("the delegate was applied");
  return kTfLiteOk;
}

static TfLiteDelegate delegate = {.Prepare = Prepare};

TfLiteDelegate* tflite_plugin_create_delegate(char** keys, char** values, size_t count,
                                              void (*report)(const char*)) {
  return &delegate;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate* unused) {}

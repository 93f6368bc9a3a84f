// This is the least program that runs a model. Its size is what the model costs.
#include "library.h"

int main() { return MODEL().Run() ? 0 : 1; }

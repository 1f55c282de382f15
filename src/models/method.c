#include "models/method.h"

extern const struct method method_kernel;

const struct method *const methods[] = {&method_kernel, NULL};

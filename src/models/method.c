#include "models/method.h"

extern const struct method method_kernel, method_polynomial, method_random_features;

const struct method *const methods[] = {&method_kernel, &method_polynomial, &method_random_features, NULL};

#include "backends/library/dispatch.h"

DEFINE_DETECTION(scalar) { return true; }

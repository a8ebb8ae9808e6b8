#include "backends/library/dispatch.h"

DEFINE_DETECTION(neon) { return true; }

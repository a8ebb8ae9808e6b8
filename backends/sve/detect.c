#include <sys/auxv.h>

#include "backends/library/dispatch.h"

DEFINE_DETECTION(sve) { return getauxval(AT_HWCAP) & HWCAP_SVE; }

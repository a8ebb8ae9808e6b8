#pragma once

#include "harness/options.h"

extern const command LIST_COMMAND, VERIFY_COMMAND, BENCH_COMMAND, RUN_COMMAND, REPORT_COMMAND;

// The text of the unit that the harness compiles around a user's file.
#pragma once

#include "harness/sources/matches.h"

// Its start, which includes the file, if that is C or C++.
char *unit_include(const matched_file *file, GError **error);

// All of it. `first` counts the functions in the files before this one.
char *unit_text(const source_job *job, const matched_file *file, guint first, GError **error);

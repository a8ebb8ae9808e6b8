// The FUNCTION of FILE:FUNCTION: a name, which may have C++'s scopes and template arguments, or a
// shell's pattern of names.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool function_is_pattern(const char *function);

// Whether it stands for a function of this name, which has its scopes and no template arguments.
bool function_matches(const char *function, const char *name);

// How code calls that match: its name, with the template arguments that `function` gives.
char *function_spelling(const char *function, const char *name);

// The longest run of letters that every match holds; may be "".
char *function_literal(const char *function);

// What a match is called among the others: its name less the words that the pattern spells out at
// either end. It does not depend on the other matches, so a new variant renames none.
char *function_variant(const char *function, const char *name);

// Whether a symbol is of the function with this name: as it is, or mangled by C++.
bool symbol_is_of(const char *symbol, const char *name);

// The functions of a translation unit, read from the syntax tree that Clang prints. An object file
// would lack those that are static, inline or templates.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  char *name;            // with its scopes
  char *type;            // as the source spells it, such as "void (const float *, size_t)"
  GPtrArray *parameters; // their types, behind any typedef; ends with NULL
  bool is_defined;
  bool is_overloaded; // or a template
  bool is_method;
  bool is_helper;      // inline, and from a header that the file includes
  bool is_only_inline; // and not static
  bool is_variable;    // which a --call may call
} declaration;

declaration *declaration_new(const char *name, const char *type);
void declaration_free(declaration *function);
GPtrArray *declarations_new(void);
gboolean declaration_has_name(const void *function, const void *name);

// Of -ast-dump, with or without a filter. Each name comes once. The system's headers are left out,
// but for `file`.
GPtrArray *declarations_parse(const char *dump, const char *file);

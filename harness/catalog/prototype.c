#include "harness/catalog/prototype.h"

static bool matches(const char *expression, const char *text) {
  return g_regex_match_simple(expression, text, G_REGEX_RAW, 0);
}

static const element_type *element_in(const char *type) {
  static const struct {
    const char *expression, *name;
  } ELEMENTS[] = {
      {"(?<!long )\\bdouble\\b|[fF]loat64(m\\w+)?_t", "f64"},
      {"\\bfloat\\b|[fF]loat32(m\\w+)?_t", "f32"},
      {"__bf16|bfloat16", "bf16"},
      {"__fp16|[fF]loat16", "f16"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(ELEMENTS); i++) {
    if (matches(ELEMENTS[i].expression, type)) {
      return type_named(ELEMENTS[i].name);
    }
  }
  return NULL;
}

// Also `f` for a float, `v` for a vector of them, `m` for SVE's mask, and `x` for the rest.
static char letter_of(const char *type) {
  if (matches("\\*\\s*(const|volatile|restrict|__restrict| )*$", type)) {
    return matches("\\bconst\\b.*\\*", type) ? 'c' : 'p';
  }
  if (matches("&", type)) {
    return 'x';
  }
  if (matches("__rvv_", type)) { // but no part of a register, and no tuple
    return element_in(type) && matches("\\dm\\d_t", type) ? 'v' : 'x';
  }
  if (matches("vector_(size__|type)|__SV", type)) {
    if (strstr(type, "__SVBool")) {
      return 'm';
    }
    return element_in(type) ? 'v' : 'x';
  }
  if (element_in(type)) {
    return 'f';
  }
  return matches("\\b(int|long)\\b(?! double)", type) ? 'i' : 'x';
}

static char *letters_of(const declaration *function) {
  char *letters = g_malloc0(function->parameters->len + 1);
  for (guint i = 0; i < function->parameters->len; i++) {
    letters[i] = letter_of(function->parameters->pdata[i]);
  }
  return letters;
}

bool prototype_fits(const declaration *function, const char *expression) {
  g_autofree char *letters = letters_of(function);
  g_autofree char *whole = g_strdup_printf("^(%s)$", expression);
  return matches(whole, letters);
}

static const char *first_operand(const declaration *function) {
  g_autofree char *letters = letters_of(function);
  const size_t first = strcspn(letters, "cpfv");
  return letters[first] ? function->parameters->pdata[first] : "";
}

const element_type *prototype_element(const declaration *function) {
  return element_in(first_operand(function));
}

// As in "float (float, float)": it gives what it takes, and takes one type, besides SVE's mask or
// RISC-V's vector length.
static bool is_of_values(const declaration *function) {
  if (prototype_fits(function, "vv?i") && matches("__rvv_", first_operand(function))) {
    return matches("^(.+?) \\((?:(?:const )?\\1, )+[^,]+\\)", function->type);
  }
  return prototype_fits(function, "ff?|m?vv?|vv?m") &&
         matches("^(.+?) \\((?:(?:const )?(?:\\1|svbool_t)(?:, |\\)(?!,)))+(?<=\\))",
                 function->type);
}

// The number in the expression's one group, or 0.
static unsigned number_in(const char *expression, const char *type) {
  g_auto(GStrv) parts = g_regex_split_simple(expression, type, G_REGEX_RAW, 0);
  return parts[0] && parts[1] ? g_ascii_strtoull(parts[1], NULL, 10) : 0;
}

unsigned prototype_registers(const declaration *function) {
  return number_in("__rvv_\\w+?m(\\d)_t", first_operand(function));
}

void prototype_read(const declaration *function, function_name *name) {
  const element_type *element = prototype_element(function);
  if (name->signature_is_certain || !element) {
    return;
  }
  g_strlcpy(name->types, element->name, sizeof name->types);
  name->why_no_types = NULL;
  if (!is_of_values(function)) {
    return;
  }
  const char *type = first_operand(function);
  name->signature = letter_of(type) == 'f' ? WIRE_SCALAR : WIRE_VECTOR;
  name->signature_is_certain = true;
  name->why_no_signature = NULL;
  name->inputs = function->parameters->len - prototype_fits(function, ".*[mi].*");
  name->lanes = number_in("vector_(?:size__|type)\\((\\d+)", type);
  name->registers = prototype_registers(function);
  name->register_bytes = name->lanes * element->bytes;
}

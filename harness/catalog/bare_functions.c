#include "harness/catalog/bare_functions.h"

#include "harness/errors.h"
#include "reference/operation.h"

typedef struct {
  const char *name;
  const char *symbols; // that have it unless --signature says otherwise
  uint32_t signature, vector_bytes;
  const char *features;
  const char *op, *types; // if it implies them
  uint32_t overread;
} convention;

// _ZGV names follow the vector function ABI, whose letter gives the instruction set.
static const convention CONVENTIONS[] = {
    {"vector128", "^_ZGV[bn]N|^Sleef_.*(f4|d2)_", WIRE_VECTOR, .vector_bytes = 16},
    {"vector256", "^_ZGVcN|^Sleef_.*(f8|d4)_.*avx$", WIRE_VECTOR, 32, .features = "avx"},
    {"vector256", "^_ZGVdN|^Sleef_.*(f8|d4)_", WIRE_VECTOR, 32, .features = "avx2 fma"},
    {"vector512", "^_ZGVeN|^Sleef_.*(f16|d8)_", WIRE_VECTOR, 64, .features = "avx512f"},
    {"scalable", "^_ZGVs[MN]x|^Sleef_.*[fd]x_", WIRE_VECTOR, .features = "sve"},
    {"xnnpack", "^xnn_", WIRE_XNNPACK, .op = "raddstoreexpminusmax", .overread = 16},
    {"cmsis", "^arm_softmax_s8_s16$", WIRE_CMSIS, .op = "quantized_softmax", .types = "s8:s16"},
    {"cmsis", "^arm_softmax_u8$", WIRE_CMSIS, .op = "quantized_softmax", .types = "u8"},
    {"cmsis", "^arm_softmax_", WIRE_CMSIS, .op = "quantized_softmax", .types = "s8"},
    {"scalar", "^(exp|pow)f?$|^Sleef_", .signature = WIRE_SCALAR},
    {"array", "", .signature = WIRE_ARRAY},
};

// Of the conventions with the name asked for, the first that the symbol has, or else the last.
static const convention *convention_of(const char *asked, const char *symbol) {
  const bool any_vector = asked && g_ascii_strcasecmp(asked, "vector") == 0;
  const convention *named = NULL;
  for (const convention *each = CONVENTIONS; each < CONVENTIONS + G_N_ELEMENTS(CONVENTIONS);
       each++) {
    if (!asked || (any_vector ? each->signature == WIRE_VECTOR
                              : g_ascii_strcasecmp(asked, each->name) == 0)) {
      named = each;
      if (g_regex_match_simple(each->symbols, symbol, G_REGEX_RAW, 0)) {
        return each;
      }
    }
  }
  if (any_vector) {
    die("the name %s tells no vector width; use --signature vector128, vector256, vector512 or "
        "scalable",
        symbol);
  }
  if (!named) {
    die("unknown signature '%s'; there are array, scalar, vector, xnnpack and cmsis", asked);
  }
  return named;
}

static char *letters_of(const char *name) {
  GString *letters = g_string_ascii_down(g_string_new(name));
  g_string_replace(letters, "_", "", 0);
  return g_string_free(letters, FALSE);
}

// The operation with the longest name that the symbol contains.
static const operation *operation_in(const char *symbol) {
  g_autofree char *letters = letters_of(symbol);
  const operation *found = NULL;
  for (const operation *const *op = all_operations(); *op; op++) {
    g_autofree char *name = letters_of((*op)->name);
    if (strstr(letters, name) && (!found || strlen((*op)->name) > strlen(found->name))) {
      found = *op;
    }
  }
  return found;
}

static const char *types_of(const options *given, const convention *way, const char *symbol) {
  if (count_of(given->types) == 1) {
    return given->types[0];
  }
  const char *doubles = "^(_ZGV\\w+_)?(exp|pow)$|^Sleef_[a-z]+(d[0-9x]+|[^f0-9])_u";
  return way->types ? way->types
                    : (g_regex_match_simple(doubles, symbol, G_REGEX_RAW, 0) ? "f64" : "f32");
}

static void check(const convention *way, const operation *op, const char *types) {
  type_pair pair;
  type_pair_parse(types, &pair);
  const bool by_value = way->signature == WIRE_SCALAR || way->signature == WIRE_VECTOR;
  if ((by_value && op->along_axis) || (way->op && strcmp(way->op, op->name) != 0)) {
    die("the %s signature is not for %s", way->name, op->name);
  }
  if ((by_value && (pair.input != pair.output || pair.input->digits < 24)) ||
      (way->signature == WIRE_CMSIS && pair.input->bytes != 1)) {
    die("the %s signature is not for the types %s", way->name, types);
  }
}

void describe_bare_function(const options *given, const char *symbol, wire_function *function,
                            wire_row *row) {
  if (!*symbol || strlen(symbol) >= sizeof function->symbol) {
    die("a bare function is LIBRARY:NAME, with a name of 1 to %zu bytes",
        sizeof function->symbol - 1);
  }
  const convention *way = convention_of(given->signature, symbol);
  const operation *op = way->op ? operation_named(way->op) : operation_in(symbol);
  op = count_of(given->ops) == 1 ? operation_named(given->ops[0]) : op;
  if (!op) {
    die("the name %s does not tell what it computes; give one --op", symbol);
  }
  const char *types = types_of(given, way, symbol);
  check(way, op, types);

  *function = (wire_function){.vector_bytes = way->vector_bytes};
  function->signature =
      way->signature == WIRE_ARRAY && op->along_axis ? WIRE_MATRIX : way->signature;
  g_strlcpy(function->symbol, symbol, sizeof function->symbol);
  *row = (wire_row){.variant = "default", .claim.max_ulp = ULPB_NO_BOUND};
  row->claim.overread = given->overread < 0 ? way->overread : (uint32_t)given->overread;
  g_autofree char *lower = g_ascii_strdown(types, -1);
  g_strlcpy(row->op, op->name, sizeof row->op);
  g_strlcpy(row->types, lower, sizeof row->types);
  g_strlcpy(row->features, way->features ? way->features : "", sizeof row->features);
}

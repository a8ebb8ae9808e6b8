#include "harness/catalog/bare_functions.h"

#include "harness/catalog/prototype.h"
#include "harness/errors.h"
#include "reference/operations/quantized_tflite.h"
#include "reports/lists.h"

typedef struct {
  const char *name;
  uint32_t code, vector_bytes;
  uint32_t registers;     // of a scalable vector
  const char *features;   // unless the function's name tells them
  const char *op, *types; // likewise
} signature;

static const signature SIGNATURES[] = {
    {"array", .code = WIRE_ARRAY},
    {"scalar", .code = WIRE_SCALAR},
    {"vector64", .code = WIRE_VECTOR, .vector_bytes = 8},
    {"vector128", .code = WIRE_VECTOR, .vector_bytes = 16},
    {"vector256", .code = WIRE_VECTOR, .vector_bytes = 32, .features = "avx2 fma"},
    {"vector512", .code = WIRE_VECTOR, .vector_bytes = 64, .features = "avx512f"},
    {"scalable", .code = WIRE_VECTOR, .registers = 1},
    {"scalable_m2", .code = WIRE_VECTOR, .registers = 2},
    {"scalable_m4", .code = WIRE_VECTOR, .registers = 4},
    {"scalable_m8", .code = WIRE_VECTOR, .registers = 8},
    {"xnnpack", .code = WIRE_XNNPACK, .op = "raddstoreexpminusmax"},
    {"cmsis", .code = WIRE_CMSIS, .op = "quantized_softmax", .types = "s8"},
    {NULL},
};

static const signature BY_CALL = {"call", .code = WIRE_CALL};

// One function, as its parts are settled in turn.
typedef struct {
  const backend_request *request;
  const char *symbol;
  const declaration *declared; // or NULL
  function_name name;
  const signature *signature; // at first, only if --signature names it
  bool ignores_mark;
  const operation *op;
  type_pair types;
} description;

static gboolean refuse(const description *d, const char *part, const char *why, const char *option,
                       GError **error) {
  return fail(error, ERROR_BAD_INPUT, "the name %s does not tell %s%s%s; give %s", d->symbol, part,
              why ? ": " : "", why ? why : "", option);
}

static gboolean read_given_signature(description *d, GError **error) {
  const char *given = d->request->signature;
  if (d->request->call) {
    d->signature = &BY_CALL;
    return !given || fail(error, ERROR_BAD_INPUT, "give --call or --signature, not both");
  }
  static const char UNMARKED[] = "unmarked_";
  d->ignores_mark = given && g_ascii_strncasecmp(given, UNMARKED, strlen(UNMARKED)) == 0;
  given = d->ignores_mark ? given + strlen(UNMARKED) : given;
  if (!given || g_ascii_strcasecmp(given, "vector") == 0) {
    return TRUE;
  }
  for (d->signature = SIGNATURES; d->signature->name; d->signature++) {
    if (g_ascii_strcasecmp(given, d->signature->name) == 0) {
      return TRUE;
    }
  }
  return fail(error, ERROR_BAD_INPUT,
              "unknown signature '%s'; there are array, scalar, vector, xnnpack and cmsis",
              d->request->signature);
}

// --signature xnnpack and cmsis imply an operation and types. A name of the same family, such as
// xnn_f32_vexp_ukernel, tells them better.
static bool signature_implies_op(const description *d) {
  return d->signature && d->signature->op && d->signature->code != d->name.signature;
}

static gboolean settle_operation(description *d, GError **error) {
  GStrv given = d->request->wanted.ops;
  d->op = d->name.op;
  if (count_of(given) == 1) {
    d->op = operation_named(given[0]);
  } else if (signature_implies_op(d)) {
    d->op = operation_named(d->signature->op);
  }
  return d->op || refuse(d, "an operation of ours", d->name.why_no_op, "one --op", error);
}

static gboolean settle_types(description *d, GError **error) {
  GStrv given = d->request->wanted.types;
  const char *implied = signature_implies_op(d) ? d->signature->types : NULL;
  const char *stated = count_of(given) == 1 ? given[0] : implied;
  const char *types = stated ? stated : (*d->name.types ? d->name.types : "f32");
  type_pair_parse(types, &d->types);
  if (!stated && d->name.why_no_types) {
    return refuse(d, "its types", d->name.why_no_types, "one --types", error);
  }
  if (!stated && !d->op->takes(d->types)) { // a comparison gives bytes
    d->types.output = type_named("u8");
  }
  return d->op->takes(d->types) ||
         fail(error, ERROR_BAD_INPUT,
              "%s seems to be of %s, for which %s has no reference; if it is not, give one --types",
              d->symbol, types, d->op->name);
}

static gboolean settle_signature(description *d, GError **error) {
  const function_name *name = &d->name;
  if (d->signature) {
    return TRUE;
  }
  if (d->request->signature && name->signature != WIRE_VECTOR) {
    return fail(error, ERROR_BAD_INPUT,
                "the name %s tells no vector width; use --signature vector64, vector128, "
                "vector256, vector512 or scalable (with _m2, _m4 or _m8 for a group of registers)",
                d->symbol);
  }
  const bool is_vector = name->signature == WIRE_VECTOR;
  const size_t bytes = is_vector ? name->lanes * d->types.input->bytes : 0;
  const size_t registers = is_vector && !bytes ? MAX(name->registers, 1) : 0;
  for (d->signature = SIGNATURES; d->signature->name; d->signature++) {
    if (d->signature->code == name->signature && d->signature->vector_bytes == bytes &&
        d->signature->registers == registers && !name->why_no_signature &&
        bytes <= name->register_bytes) {
      return TRUE;
    }
  }
  return refuse(d, "a signature that can be called",
                is_vector ? "its vectors are not one register, or half of one"
                          : name->why_no_signature,
                "--signature or --call", error);
}

static bool is_cmsis_float(const description *d) {
  return d->types.input->digits && d->op->along_axis && d->op->input_count == 1 &&
         d->op->outputs[0].extent == EXTENT_FULL;
}

static gboolean check_fit(const description *d, GError **error) {
  const uint32_t code = d->signature->code;
  const bool by_value = wire_passes_values(code);
  const bool reduces = d->op->outputs[d->op->output_count - 1].extent == EXTENT_PER_LINE;
  if ((by_value && d->op->along_axis) || (code == WIRE_XNNPACK && d->op->along_axis && !reduces) ||
      (code == WIRE_CMSIS && strcmp(d->signature->op, d->op->name) != 0 && !is_cmsis_float(d))) {
    return fail(error, ERROR_BAD_INPUT, "the %s signature is not for %s", d->signature->name,
                d->op->name);
  }
  if (by_value && (d->types.input != d->types.output || d->types.input->digits < 24)) {
    g_autofree char *types = type_pair_text(d->types);
    return fail(error, ERROR_BAD_INPUT, "the %s signature is not for the types %s",
                d->signature->name, types);
  }
  if (!d->request->signature && !d->request->call && d->name.inputs &&
      d->name.inputs != d->op->input_count) {
    return fail(error, ERROR_BAD_INPUT,
                "by its name, %s takes %s, and %s has %zu; if the name is wrong, give --signature",
                d->symbol, count_text(d->name.inputs, "input"), d->op->name, d->op->input_count);
  }
  // XNNPACK changed this sum's type, and kept the names.
  if (code == WIRE_XNNPACK && !d->request->signature && d->op->output_count > 1 &&
      d->types.output->bytes == 2) {
    return fail(error, ERROR_BAD_INPUT,
                "%s may store its sum as %s or as a float: give --signature xnnpack for the first, "
                "or --call 'float s; f(2 * n, x, &max, y, &s, NULL); sum = s'",
                d->symbol, d->types.output->name);
  }
  return TRUE;
}

// The named signatures have a form for each kind of operation.
static uint32_t wire_signature(const description *d) {
  const operation *op = d->op;
  switch (d->signature->code) {
  case WIRE_ARRAY:
    return op->along_axis ? WIRE_MATRIX : WIRE_ARRAY;
  case WIRE_XNNPACK:
    if (op->along_axis) {
      return op->output_count == 1 ? WIRE_XNNPACK_MAX : WIRE_XNNPACK_ROWS;
    }
    return (uint32_t[]){WIRE_XNNPACK, WIRE_XNNPACK_REVERSED,
                        WIRE_XNNPACK_ROWS}[d->name.uniform_inputs];
  case WIRE_CMSIS:
    if (is_cmsis_float(d)) {
      return WIRE_CMSIS_FLOAT;
    }
    return d->types.input->bytes == 2 ? WIRE_CMSIS_S16 : WIRE_CMSIS;
  default:
    return d->signature->code;
  }
}

static wire_function call_of(const description *d) {
  wire_function call = {.signature = wire_signature(d),
                        .vector_bytes = d->signature->vector_bytes,
                        .registers = d->signature->registers,
                        .ignores_mark = d->ignores_mark,
                        .vector_convention = d->name.vector_convention,
                        .has_constants = d->name.unit_params};
  d->types.input->encode((double[]){1, 1, 1}, call.constants.bytes, d->name.unit_params);
  if (call.signature == WIRE_CMSIS_S16) {
    tflite_tables(call.constants.tables);
  }
  return call;
}

static call_terms terms_of(const description *d) {
  call_terms terms = call_terms_of(d->op, d->types, d->request->wanted.params, d->request->call);
  if (d->signature->code == WIRE_CMSIS && !is_cmsis_float(d)) {
    terms.passed_values = UINT32_MAX;
  } else if (d->signature->code == WIRE_XNNPACK) {
    terms.is_by_row = wire_signature(d) != WIRE_XNNPACK;
    terms.uniform_inputs = d->name.uniform_inputs;
  }
  return terms;
}

// As prototype_fits takes it. An input need not be const.
static char *parameters_of(const description *d, const call_terms *terms) {
  const size_t inputs = d->op->input_count + (size_t)__builtin_popcount(terms->passed_inputs);
  switch (d->signature->code) {
  case WIRE_ARRAY:
    return g_strdup_printf("[cp]{%zu}p{%zu}i{%d}", inputs, d->op->output_count,
                           1 + d->op->along_axis);
  case WIRE_XNNPACK:
    return g_strdup_printf("i[cp]{%zu}p{%zu}[cp]?", inputs, d->op->output_count);
  case WIRE_CMSIS:
    return g_strdup(is_cmsis_float(d) ? "[cp]iip" : "[cp]iiii[icp]p");
  default:
    return g_strdup(d->signature->code == WIRE_SCALAR ? "f+" : "[vm]+.?");
  }
}

static gboolean check_prototype(const description *d, const call_terms *terms, GError **error) {
  const element_type *element = prototype_element(d->declared);
  g_autofree char *due = parameters_of(d, terms);
  const unsigned registers = prototype_registers(d->declared);
  if (!prototype_fits(d->declared, due) || (registers && registers != d->signature->registers) ||
      (wire_passes_values(d->signature->code) && d->name.signature_is_certain &&
       d->signature->vector_bytes !=
           (d->name.signature == WIRE_VECTOR ? d->name.lanes * d->types.input->bytes : 0) &&
       element == d->types.input)) {
    return fail(error, ERROR_BAD_INPUT,
                "%s is %s, which is not the signature %s of %s; say how to call it with --call",
                d->symbol, d->declared->type, d->signature->name, d->op->name);
  }
  return !element || element == d->types.input ||
         fail(error, ERROR_BAD_INPUT, "%s takes %s, not %s", d->symbol, element->name,
              d->types.input->name);
}

static wire_row row_of(const description *d, const architecture *arch) {
  wire_row row = {.variant = "default", .claim.max_ulp = ULPB_NO_BOUND};
  if (d->request->overread >= 0) {
    row.claim.overread = (uint32_t)d->request->overread;
  } else if (d->signature->code == WIRE_XNNPACK ||
             (d->signature == &BY_CALL && d->name.signature == WIRE_XNNPACK)) {
    row.claim.overread = arch->xnnpack_overread;
  }
  row.claims = d->name.finite_only || d->name.compares;
  if (d->name.compares) { // an absolute error below the least f32 frees only the sign of zero
    row.claim.flags = ULPB_NO_NAN;
    row.claim.max_absolute = 1e-45;
  }
  if (d->name.finite_only) {
    row.claim.flags |= ULPB_BOUNDED_DOMAIN;
    row.claim.input_min = d->types.input->lowest;
    row.claim.input_max = d->types.input->highest;
  }
  const bool name_tells = g_strcmp0(d->name.architecture, arch->name) == 0 &&
                          d->name.register_bytes >= d->signature->vector_bytes;
  const char *implied = d->signature->registers ? arch->scalable : d->signature->features;
  const char *features = name_tells ? d->name.features : implied;
  g_autofree char *types = type_pair_text(d->types);
  g_strlcpy(row.op, d->op->name, sizeof row.op);
  g_strlcpy(row.types, types, sizeof row.types);
  g_strlcpy(row.features, features ? features : "", sizeof row.features);
  return row;
}

static const char *assumptions_of(const backend_request *request, const bare_function *function) {
  const struct {
    const char *option, *value;
    bool is_given;
  } parts[] = {
      {"op", function->row.op, count_of(request->wanted.ops) == 1},
      {"types", function->row.types, count_of(request->wanted.types) == 1},
      {"signature", function->signature, !function->signature_is_assumed},
  };
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    if (!parts[i].is_given) {
      g_string_append_printf(text, " --%s %s", parts[i].option, parts[i].value);
    }
  }
  return text->len ? g_intern_string(text->str + 1) : NULL;
}

// Of the C library itself, or named after the user's reference as asinhf is after mpfr_asinh.
static bool is_of_libm(const backend_request *request, const char *name) {
  const operation *op =
      count_of(request->wanted.ops) == 1 ? operation_named(request->wanted.ops[0]) : NULL;
  const char *suffix =
      op && op->reference && g_str_has_prefix(name, op->name) ? name + strlen(op->name) : NULL;
  return (suffix && (!*suffix || strcmp(suffix, "f") == 0)) ||
         g_regex_match_simple("(^|/)libm\\.so[.\\d]*:", request->backend, G_REGEX_RAW, 0);
}

gboolean bare_function_describe(const backend_request *request, const char *name,
                                const declaration *declared, const architecture *arch,
                                bare_function *function, GError **error) {
  const char *unscoped = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  description d = {.request = request,
                   .symbol = name,
                   .declared = declared,
                   .name = !declared && is_of_libm(request, name) ? function_name_parse_libm(name)
                                                                  : function_name_parse(unscoped)};
  if (declared) {
    prototype_read(declared, &d.name);
  }
  if (!read_given_signature(&d, error) || !settle_operation(&d, error) ||
      !settle_types(&d, error) || !settle_signature(&d, error) || !check_fit(&d, error)) {
    return FALSE;
  }
  if (d.signature->registers > arch->most_registers) {
    return fail(error, ERROR_BAD_INPUT, "%s has no vectors of that width, for the signature %s",
                arch->name, d.signature->name);
  }
  const bool is_given = request->signature || request->call;
  *function = (bare_function){
      .name = g_intern_string(name),
      .call = call_of(&d),
      .terms = terms_of(&d),
      .row = row_of(&d, arch),
      .signature = d.signature->name,
      .is_declared = declared,
      .signature_is_assumed = !is_given,
      .signature_is_guessed = !is_given && !d.name.signature_is_certain,
  };
  if (function->terms.passed_values && !d.op->usual_params) {
    function->row.claim.flags |= ULPB_OPTIONAL_PARAMS;
  }
  function->assumed = assumptions_of(request, function);
  return !declared || check_prototype(&d, &function->terms, error);
}

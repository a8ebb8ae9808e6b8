#include "harness/sources/call_text.h"

// Comments and literals are passed over.
#define NOT_CODE                                                                                   \
  "(?://[^\\n]*|/\\*.*?\\*/|\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])')(*SKIP)(*FAIL)"

static bool holds(const char *code, const char *expression) {
  g_autofree char *whole = g_strconcat(NOT_CODE "|", expression, NULL);
  return g_regex_match_simple(whole, code, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

bool call_uses(const char *code, const char *name) {
  g_autofree char *expression =
      g_strdup_printf("(?:\\.|->|::)\\s*\\w+(*SKIP)(*FAIL)|(?<![\\w$])\\Q%s\\E(?![\\w$])", name);
  return holds(code, expression);
}

bool call_is_cxx(const char *statements) {
  return holds(statements, "::|\\bf\\s*<|\\b(?:\\w+_cast|nullptr|auto)\\b");
}

bool call_declares_function(const char *statements) {
  return holds(statements, "\\b(?!else\\b|do\\b|return\\b)\\w+\\s+f\\s*\\(");
}

// Only when they are needed, since the user's file may have its own functions of their names.
void call_append_includes(GString *text, const char *statements) {
  static const struct {
    const char *names, *header;
  } HEADERS[] = {
      {"(?:INFINITY|NAN|M_[A-Z0-9_]+)\\b|(?:exp|log|sqrt|tanh|fabs|fmax|fmin)f?\\s*\\(", "math.h"},
      {"mem(?:cpy|move|set)\\b", "string.h"},
      {"(?:malloc|calloc|aligned_alloc|abort)\\b", "stdlib.h"},
      {"(?:FLT|DBL)_", "float.h"},
      {"(?:bool|true|false)\\b", "stdbool.h"},
      {"_mm\\d*_", "immintrin.h"},
      {"v(?:ld|st)1q?_", "arm_neon.h"},
      {"sv(?:ld|st)1", "arm_sve.h"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(HEADERS); i++) {
    g_autofree char *expression = g_strdup_printf("\\b(?:%s)", HEADERS[i].names);
    if (holds(statements, expression)) { // one call may serve several architectures
      g_string_append_printf(text, "#if !(defined(__x86_64__) ? %d : %d)\n#include <%s>\n#endif\n",
                             g_str_has_prefix(HEADERS[i].header, "arm_"),
                             g_str_has_prefix(HEADERS[i].header, "imm"), HEADERS[i].header);
    }
  }
}

char *call_presence_name(const operand *role) { return g_strconcat("has_", role->name, NULL); }

static const char *c_type(const element_type *type) {
  static const char *const NAMES[] = {
      [ULPB_F64] = "double",     [ULPB_F32] = "float",   [ULPB_F16] = "ulpb_f16",
      [ULPB_BF16] = "ulpb_bf16", [ULPB_S32] = "int32_t", [ULPB_S16] = "int16_t",
      [ULPB_S8] = "int8_t",      [ULPB_U8] = "uint8_t"};
  return NAMES[type->code];
}

// The parts of the body, from the outside in.
typedef struct {
  GString *once, *each_plane, *before, *after;
  bool all_rows;
} body;

typedef struct {
  const operand *role;
  const element_type *type;
  bool is_output, is_optional;
  size_t index;
} call_operand;

static bool is_one_per_row(const operand *role) {
  return role->extent == EXTENT_PER_LINE || role->is_constant_on_axis;
}

// The statements get their own copy of each variable, which they may change.
static void add_operand(const body *b, call_operand each) {
  const char *name = each.role->name;
  const char *list = each.is_output ? "outputs" : "inputs";
  g_autofree char *type = g_strconcat(each.is_output ? "" : "const ", c_type(each.type), NULL);
  g_autofree char *tensor = g_strdup_printf("ulpb_args->%s[%zu]", list, each.index);
  g_autofree char *guard =
      each.is_optional ? g_strdup_printf("!has_%s ? 0 : ", name) : g_strdup("");
  if (each.is_optional) {
    g_string_append_printf(b->once, "const int has_%s = ulpb_args->input_count > %zu;\n", name,
                           each.index);
  }
  g_string_append_printf(b->once, "const ptrdiff_t ulpb_step_%s = %sulpb_row_step(%s);\n", name,
                         guard, tensor);
  g_string_append_printf(b->each_plane,
                         "%s *ulpb_at_%s = %s(%s *)%s->data + ulpb_plane_offset(%s, &ulpb_now);\n",
                         type, name, guard, type, tensor, tensor);
  if (b->all_rows || !is_one_per_row(each.role)) {
    g_string_append_printf(b->before, "%s *%s = ulpb_at_%s;\n", type, name, name);
  } else {
    g_string_append_printf(b->before, "%s %s = %s*ulpb_at_%s;\n", c_type(each.type), name, guard,
                           name);
    if (each.is_output) {
      g_string_append_printf(b->after, "*ulpb_at_%s = %s;\n", name, name);
    }
  }
  g_string_append_printf(b->after, "ulpb_at_%s += ulpb_step_%s;\n", name, name);
}

static void add_parameter(const body *b, const char *statements, const char *type, const char *name,
                          size_t index, double usual) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (call_uses(statements, name)) {
    g_string_append_printf(
        b->once,
        "const %s ulpb_value_%s = (%s)(ulpb_args->param_count ? ulpb_args->params[%zu] : %s);\n",
        type, name, type, index, g_ascii_dtostr(text, sizeof text, usual));
    g_string_append_printf(b->before, "%s %s = ulpb_value_%s;\n", type, name, name);
  }
}

static void add_parameters(const body *b, const char *statements, const operation *op,
                           type_pair types, const parameters *usual) {
  const bool is_narrow = types.input->digits && types.input->bytes < sizeof(double);
  const char *const *names = operation_value_names(op);
  for (size_t i = 0; usual->count && names && names[i]; i++) {
    const char *type = i >= usual->count ? "int32_t" : (is_narrow ? "float" : "double");
    add_parameter(b, statements, type, names[i], i, usual->value[i]);
  }
}

// C sources hold 16-bit floats in many types, so there any pointer will do.
static const char HALVES[] =
    "#ifdef __FLT16_MAX__\ntypedef _Float16 ulpb_f16;\n#else\ntypedef __fp16 ulpb_f16;\n#endif\n"
    "#ifdef __hexagon__\ntypedef uint16_t ulpb_bf16;\n#else\ntypedef __bf16 ulpb_bf16;\n#endif\n"
    "#pragma clang diagnostic ignored \"-Wincompatible-pointer-types\"\n"
    "#pragma clang diagnostic error \"-Wincompatible-pointer-types-discards-qualifiers\"\n";

static bool is_half(const element_type *type) { return type->digits && type->bytes == 2; }

char *call_body(const char *statements, const operation *op, type_pair types,
                const element_type *const input_types[], const parameters *usual) {
  g_autoptr(GString) once = g_string_new(NULL);
  g_autoptr(GString) each_plane = g_string_new(NULL);
  g_autoptr(GString) before = g_string_new(NULL);
  g_autoptr(GString) after = g_string_new(NULL);
  const body b = {.once = once,
                  .each_plane = each_plane,
                  .before = before,
                  .after = after,
                  .all_rows = call_takes_all_rows(statements)};
  for (size_t i = 0; i < op->input_count + op->optional_count; i++) {
    add_operand(&b, (call_operand){.role = &op->inputs[i],
                                   .type = input_types[i],
                                   .is_optional = i >= op->input_count,
                                   .index = i});
  }
  for (size_t i = 0; i < op->output_count; i++) {
    add_operand(&b, (call_operand){.role = &op->outputs[i],
                                   .type = operation_output_type(op, types, i),
                                   .is_output = true,
                                   .index = i});
  }
  add_parameters(&b, statements, op, types, usual);
  // The statements stand on lines of their own, so that a message quotes nothing else.
  return g_strdup_printf(
      "#pragma clang diagnostic push\n%s%s"
      "ulpb_plane ulpb_now;\n"
      "if (!ulpb_first_plane(ulpb_args, &ulpb_now)) return;\n"
      "const size_t ulpb_rows = %s, ulpb_length = ulpb_now.cols;\n"
      "do {\n%s"
      "ULPB_PLAIN_LOOP for (size_t ulpb_row = 0; ulpb_row < %s; ulpb_row++) {\n%s"
      "size_t n = ulpb_length, cols = ulpb_length%s;\n"
      "do {\n#line 1 \"--call\"\n%s\n;} while (0);\n#line 1 \"<ulpbench>\"\n%s}\n"
      "} while (%s);\n"
      "#pragma clang diagnostic pop\n",
      is_half(types.input) || is_half(types.output) ? HALVES : "", once->str,
      b.all_rows ? "ulpb_all_rows(ulpb_args->inputs[0])" : "ulpb_now.rows", each_plane->str,
      b.all_rows ? "1" : "ulpb_rows", before->str, b.all_rows ? ", rows = ulpb_rows" : "",
      statements, after->str, b.all_rows ? "0" : "ulpb_next_plane(ulpb_args, &ulpb_now)");
}

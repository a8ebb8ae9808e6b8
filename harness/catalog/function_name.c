#include "harness/catalog/function_name.h"

#include "harness/catalog/name_words.h"

static const char DROPS_NAN[] = "it may drop a NaN, or give either zero, where ours may not";

typedef struct {
  const char *stem;
  const char *op; // the stem itself if neither this nor `why_no_op` is given
  unsigned inputs;
  const char *why_no_op;
  bool compares;
  unsigned unit_params;
} known_function;

// Any other operation of one value has C's name, if C has it.
static const known_function C_FUNCTIONS[] = {
    {"pow", .inputs = 2},
    {"fmaximum", "max", .inputs = 2},
    {"fminimum", "min", .inputs = 2},
    {"fmax", .inputs = 2, .why_no_op = DROPS_NAN},
    {"fmin", .inputs = 2, .why_no_op = DROPS_NAN},
    {NULL},
};

#define C_STEMS_OF_ONE                                                                             \
  "exp|exp2|exp10|expm1|log|log2|log10|log1p|sqrt|rsqrt|cbrt|sin|cos|tan|asin|acos|atan|"          \
  "sinh|cosh|tanh|erf|erfc"

// The known ones come first, since the f of erf is no suffix.
#define ANY_C_STEM "(" C_STEMS_OF_ONE "|[a-z0-9]+?)"

static const known_function MICROKERNELS[] = {
    {"raddstoreexpminusmax", .inputs = 2},
    {"rmax", .inputs = 1, .compares = true},
    {"vadd", "add", .inputs = 2},
    {"vsub", "sub", .inputs = 2},
    {"vmul", "mul", .inputs = 2},
    {"vdiv", "div", .inputs = 2},
    {"vsqrdiff", "squared_diff", .inputs = 2},
    {"vprelu", "prelu", .inputs = 2},
    {"vmax", "max", .inputs = 2, .compares = true},
    {"vmin", "min", .inputs = 2, .compares = true},
    {"vexp", "exp", .inputs = 1},
    {"vlog", "log", .inputs = 1},
    {"vsqrt", "sqrt", .inputs = 1},
    {"vrsqrt", "rsqrt", .inputs = 1},
    {"vsin", "sin", .inputs = 1},
    {"vcos", "cos", .inputs = 1},
    {"vtanh", "tanh", .inputs = 1},
    {"vsigmoid", "sigmoid", .inputs = 1},
    {"vgelu", "gelu", .inputs = 1},
    {"vapproxgelu", "gelu_tanh", .inputs = 1},
    {"velu", "elu", .inputs = 1, .unit_params = 3}, // prescale, alpha and beta
    {NULL},
};

// As SLEEF and XNNPACK spell instruction sets.
static const struct {
  const char *pattern, *architecture, *features;
  unsigned registers; // of a scalable vector, if more than one
} INSTRUCTION_SETS[] = {
    {"^ssse3$", "x86_64", "ssse3"},
    {"^sse41?$", "x86_64", "sse4.1"},
    {"^avx$", "x86_64", "avx"},
    {"^f16c$", "x86_64", "avx f16c"},
    {"^fma3$", "x86_64", "avx fma"},
    {"^fma4$", "x86_64", "avx fma4"},
    {"^(avx2|avx2128|purecfma)$", "x86_64", "avx2 fma"},
    {"^avx512f(nofma)?$", "x86_64", "avx512f"},
    {"^avx(256|512)skx$", "x86_64", "avx512f avx512dq avx512bw avx512vl"},
    {"^avx512fp16$", "x86_64", "avx512f avx512fp16"},
    {"^(advsimd(nofma)?|neon(fma|v8)?)$", "aarch64", "neon"},
    {"^(neon)?fp16arith$", "aarch64", "neon fp16"},
    {"^sve(nofma)?$", "aarch64", "sve"},
    {"^rvv(m1(nofma)?)?$", "riscv64", "rvv"},
    {"^rvvm2(nofma)?$", "riscv64", "rvv", .registers = 2},
    {"^rvvfp16arith$", "riscv64", "rvv zvfh"},
    {"^hvx$", "hexagon", "hvx"},
};

// The vector function ABIs' letters. Code for `d` is built for Haswell, and so may use FMA.
static const struct {
  char letter;
  unsigned register_bytes;
  const char *architecture, *features;
} VECTOR_ABIS[] = {
    {'b', 16, "x86_64", "sse2"},    {'c', 32, "x86_64", "avx"},   {'d', 32, "x86_64", "avx2 fma"},
    {'e', 64, "x86_64", "avx512f"}, {'n', 16, "aarch64", "neon"}, {'s', 0, "aarch64", "sve"},
};

// The groups of a match, from 1; or NULL. One that took no part is "".
static GStrv groups_of(const char *expression, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, text, 0, &match)) {
    return NULL;
  }
  const int count = g_regex_get_capture_count(regex) + 1;
  GStrv groups = g_new0(char *, count + 1);
  for (int i = 0; i < count; i++) {
    groups[i] = g_match_info_fetch(match, i);
    groups[i] = groups[i] ? groups[i] : g_strdup("");
  }
  return groups;
}

static void set_types(function_name *name, const char *types) {
  g_strlcpy(name->types, types, sizeof name->types);
}

static bool read_stem(const known_function *known, const char *stem, function_name *name) {
  while (known->stem && strcmp(known->stem, stem) != 0) {
    known++;
  }
  name->op =
      known->stem && !known->why_no_op ? operation_named(known->op ? known->op : stem) : NULL;
  name->why_no_op = known->why_no_op;
  name->inputs = known->inputs;
  name->compares = known->compares;
  name->unit_params = known->unit_params;
  return known->stem;
}

static bool read_c_stem(const char *stem, function_name *name) {
  const known_function of_one[] = {{stem, .inputs = 1}, {NULL}};
  const bool is_of_one = g_regex_match_simple("^(" C_STEMS_OF_ONE ")$", stem, G_REGEX_RAW, 0);
  return read_stem(is_of_one ? of_one : C_FUNCTIONS, stem, name);
}

// vaddc takes one b for all its a. So does vrsubc, which gives b - a: its one value is our a.
static bool read_microkernel(const char *stem, function_name *name) {
  if (read_stem(MICROKERNELS, stem, name)) {
    return true;
  }
  g_auto(GStrv) parts = groups_of("^v(r?)(.+)c$", stem);
  g_autofree char *plain = parts ? g_strconcat("v", parts[2], NULL) : NULL;
  if (!plain || !read_stem(MICROKERNELS, plain, name)) {
    return false;
  }
  name->uniform_inputs = *parts[1] ? 1 : 2;
  return name->inputs == 2;
}

static void read_instruction_set(const char *word, function_name *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(INSTRUCTION_SETS); i++) {
    if (g_regex_match_simple(INSTRUCTION_SETS[i].pattern, word, G_REGEX_RAW, 0)) {
      name->architecture = INSTRUCTION_SETS[i].architecture;
      name->features = INSTRUCTION_SETS[i].features;
      name->registers = INSTRUCTION_SETS[i].registers;
    }
  }
}

// As in expf, expf64 and __exp_finite.
static bool read_as_libm(const char *symbol, bool any_stem, function_name *name) {
  g_auto(GStrv) parts =
      groups_of("^(__)?" ANY_C_STEM "(|f|l|f16|f32|f32x|f64|f64x|f128)(?(1)_finite)$", symbol);
  if (!parts || !(read_c_stem(parts[2], name) || any_stem)) {
    return false;
  }
  const char *suffix = parts[3];
  name->signature = WIRE_SCALAR;
  name->finite_only = *parts[1];
  if (g_strv_contains((const char *[]){"f", "f32", NULL}, suffix)) {
    set_types(name, "f32");
  } else if (g_strv_contains((const char *[]){"", "f64", "f32x", NULL}, suffix)) {
    set_types(name, "f64");
  } else {
    name->signature = 0;
    name->why_no_signature =
        "it takes a long double, or another type that cannot be passed by value";
    name->why_no_types = "it is of a long double, or another type that cannot be passed by value";
  }
  return true;
}

static bool read_libm(const char *symbol, function_name *name) {
  return read_as_libm(symbol, false, name);
}

function_name function_name_parse_libm(const char *symbol) {
  function_name name = {0};
  return read_as_libm(symbol, true, &name) ? name : function_name_parse(symbol);
}

// _ZGV, the instruction set, M if there is a mask, the lanes, the parameters, and the scalar name.
static bool read_vector_abi(const char *symbol, function_name *name) {
  g_auto(GStrv) parts = groups_of("^_ZGV([a-zA-Z])[MN](x|[1-9][0-9]{0,3})([^_]*)_(.+)$", symbol);
  if (!parts) {
    return false;
  }
  if (!read_libm(parts[4], name)) {
    name_words_read(parts[4], name);
  }
  const unsigned scalar_inputs = name->inputs;
  name->signature_is_certain = true;
  name->inputs = strlen(parts[3]);
  name->lanes = g_ascii_strtoull(parts[2], NULL, 10);
  name->vector_convention = *parts[1] == 'n';
  for (size_t i = 0; i < G_N_ELEMENTS(VECTOR_ABIS); i++) {
    if (VECTOR_ABIS[i].letter == *parts[1]) {
      name->register_bytes = VECTOR_ABIS[i].register_bytes;
      name->architecture = VECTOR_ABIS[i].architecture;
      name->features = VECTOR_ABIS[i].features;
    }
  }
  if (!name->features) {
    name->why_no_signature = "its letter stands for no instruction set of x86-64 or AArch64";
  } else if (!name->inputs || strspn(parts[3], "v") != name->inputs) {
    name->why_no_signature = "not all its parameters are vectors";
  } else if (scalar_inputs && scalar_inputs != name->inputs) {
    name->why_no_signature = "it has other parameters than its scalar function";
  } else if (!name->lanes != !name->register_bytes) {
    name->why_no_signature = "it is for SVE at one vector length, or scalable without SVE";
  }
  name->signature = name->why_no_signature ? 0 : WIRE_VECTOR;
  // Only f32 fills one register with so many lanes. Fewer may be f64, or half a register of f32.
  if (!*name->types && !name->why_no_types) {
    const bool is_full = name->lanes && name->lanes * sizeof(float) == name->register_bytes;
    set_types(name, is_full ? "f32" : "");
    name->why_no_types = is_full ? NULL : "its lanes may be f32 or f64";
  }
  return true;
}

// As in Sleef_expf_u10 and Sleef_finz_expd4_u10avx2: the stem, the type and lanes, a bound in
// tenths of a ULP, and the instruction set.
static bool read_sleef(const char *symbol, function_name *name) {
  g_auto(GStrv) parts =
      groups_of("^Sleef_(?:[cf]inz_)?" ANY_C_STEM "(?:([fdq])(1|2|4|8|16|x)|([fql]?))"
                "(?:_(?:u([0-9]+))?([a-z][a-z0-9]*)?)?$",
                symbol);
  if (!parts) {
    return false;
  }
  read_c_stem(parts[1], name);
  if (name->op && g_ascii_strtod(parts[5], NULL) > 10 * name->op->textbook_ulp) {
    name->op = NULL;
    name->why_no_op = "its bound is looser than the textbook's, so it needs --max-ulp too";
  }
  const char type = *(*parts[2] ? parts[2] : parts[4]);
  if (type == 'q' || type == 'l') {
    name->why_no_signature = name->why_no_types = "it is of a type wider than f64";
    return true;
  }
  set_types(name, type == 'f' ? "f32" : "f64");
  name->lanes = g_ascii_strtoull(parts[3], NULL, 10);
  name->signature = !*parts[3] || name->lanes == 1 ? WIRE_SCALAR : WIRE_VECTOR;
  name->signature_is_certain = true;
  const unsigned bytes = name->lanes * type_named(name->types)->bytes;
  name->register_bytes = bytes;
  if (name->signature == WIRE_VECTOR) { // without a suffix, the least that has the width
    read_instruction_set(bytes == 64 ? "avx512f" : (bytes == 32 ? "avx" : (bytes ? "" : "sve")),
                         name);
  }
  read_instruction_set(parts[6], name);
  return true;
}

// As in xnn_f32_vexp_ukernel__avx512f_rational_3_2_div_u16.
static bool read_xnnpack(const char *symbol, function_name *name) {
  if (!g_str_has_prefix(symbol, "xnn_")) {
    return false;
  }
  g_auto(GStrv) parts = groups_of("^xnn_(f32|f16|bf16)_([a-z0-9]+)(?:_ukernel|$)", symbol);
  g_auto(GStrv) target = groups_of("_ukernel.*?__(?:aarch64_|asm_aarch64_)?([a-z0-9]+)", symbol);
  read_instruction_set(target ? target[1] : "", name);
  name->signature = WIRE_XNNPACK;
  if (parts && read_microkernel(parts[2], name)) {
    set_types(name, parts[1]);
    return true;
  }
  name_words_read(symbol, name);
  const bool says_nothing = !name->op && !*name->types && !name->why_no_types && !target;
  const operation *usual = operation_named(MICROKERNELS[0].stem);
  if (says_nothing || name->op == usual) {
    name->op = usual; // the user's own, in XNNPACK's style
  } else {
    name->op = NULL;
    name->why_no_signature = "XNNPACK's other functions take other arguments";
  }
  return true;
}

static bool read_cmsis(const char *symbol, function_name *name) {
  if (!g_str_has_prefix(symbol, "arm_softmax_")) {
    return false;
  }
  g_auto(GStrv) parts = groups_of("^arm_softmax_(s8_s16|s8|u8|s16|f32|f16)(_|$)", symbol);
  if (!parts) {
    name_words_read(symbol, name);
    name->why_no_signature = "it is none of CMSIS-NN's softmax functions";
    return true;
  }
  name->op = operation_named(*parts[1] == 'f' ? "softmax" : "quantized_softmax");
  set_types(name, g_strdelimit(parts[1], "_", ':'));
  name->signature = WIRE_CMSIS;
  return true;
}

function_name function_name_parse(const char *symbol) {
  static bool (*const FAMILIES[])(const char *, function_name *) = {
      read_vector_abi, read_sleef, read_xnnpack, read_cmsis, read_libm};
  for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES); i++) {
    function_name name = {0};
    if (FAMILIES[i](symbol, &name)) {
      return name;
    }
  }
  function_name name = {0};
  name_words_read(symbol, &name);
  if (g_str_has_prefix(symbol, "_ZGV") || g_str_has_prefix(symbol, "Sleef_")) {
    name.why_no_signature = "it starts like a vector ABI's or SLEEF's, but goes on otherwise";
  } else {
    name.signature = WIRE_ARRAY;
  }
  return name;
}

#include "harness/catalog/name_words.h"

// Words that make it another function: softmax_grad, exp_neg.
static const char CHANGE_ANY[] = "backward backwards bwd back grad gradient deriv derivative "
                                 "jacobian inverse entropy loss complex gumbel topk log ln";
static const char CHANGE_ELEMENTWISE[] =
    "sum reduce arg pool pooling m1 1m neg minus plus abs relu "
    "hard inv 2 10 two ten base2 base10 mag num";

static const struct {
  const char *words, *type;
} TYPE_WORDS[] = {
    {"f64 fp64 float64 pd", "f64"},
    {"f32 fp32 float32 ps", "f32"},
    {"f16 fp16 float16 half ph", "f16"},
    {"bf16 bfloat16", "bf16"},
    {"s32 i32 int32", "s32"},
    {"s16 i16 int16", "s16"},
    {"s8 i8 int8", "s8"},
    {"u8 uint8", "u8"},
    {"q7 q15 q31 q8 qs8 qu8 uint16 uint32 s64 i64 int64 uint64 f8 fp8 f80 f128", NULL},
};

static bool is_among(const char *word, const char *words) {
  g_auto(GStrv) each = g_strsplit(words, " ", -1);
  return g_strv_contains((const char *const *)each, word);
}

// Of a mangled C++ name, the function's own: the last of the identifiers that follow their lengths.
static char *unmangled(const char *symbol) {
  if (!g_str_has_prefix(symbol, "_Z")) {
    return g_strdup(symbol);
  }
  const bool nested = symbol[2] == 'N';
  const char *at = symbol + 2 + nested;
  char *last = g_strdup("");
  while (g_ascii_isdigit(*at) && (nested || !*last)) {
    char *start = NULL;
    const size_t length = g_ascii_strtoull(at, &start, 10);
    g_free(last);
    last = g_strndup(start, strnlen(start, length));
    at = start + strlen(last);
  }
  return last;
}

// In lower case. A word ends at an underscore, and before a capital that follows no other.
static GStrv words_of(const char *symbol) {
  g_autofree char *name = unmangled(symbol);
  g_autoptr(GString) parted = g_string_new(NULL);
  for (const char *at = name; *at; at++) {
    if (at > name && g_ascii_isupper(*at) && g_ascii_isalnum(at[-1]) &&
        (!g_ascii_isupper(at[-1]) || g_ascii_islower(at[1]))) {
      g_string_append_c(parted, '_');
    }
    g_string_append_c(parted, g_ascii_tolower(*at));
  }
  return g_strsplit(parted->str, "_", -1);
}

// How many words from the first spell the operation: log_softmax or logsoftmax, vexp or expf.
static size_t words_spelling(GStrv words, const operation *op) {
  g_autoptr(GString) letters = g_string_new(op->name);
  g_string_replace(letters, "_", "", 0);
  g_autoptr(GString) joined = g_string_new(NULL);
  for (size_t i = 0; words[i] && *words[i] && joined->len <= letters->len; i++) {
    const char *text = g_string_append(joined, words[i])->str;
    text += *text == 'v' && !g_str_has_prefix(text, letters->str);
    if (g_str_has_prefix(text, letters->str) &&
        (!text[letters->len] || strcmp(text + letters->len, "f") == 0)) {
      return i + 1;
    }
  }
  return 0;
}

// The operation that takes the most words from the first, and how many; or NULL, and 1.
static const operation *operation_at(GStrv words, size_t *count) {
  const operation *found = NULL;
  *count = 1;
  for (const operation *const *op = all_operations(); *op; op++) {
    const size_t spelling = words_spelling(words, *op);
    if (spelling >= *count) {
      found = *op;
      *count = spelling;
    }
  }
  return found;
}

typedef struct {
  const operation *op;
  bool is_unclear;
} candidate;

// An operation along an axis outranks elementwise ones, which name its steps: softmax_online_max.
static void read_operation(GStrv words, function_name *name) {
  candidate elementwise = {0};
  candidate along_axis = {0};
  for (size_t i = 0, count = 1; words[i]; i += count) {
    const operation *op = operation_at(words + i, &count);
    if (op) {
      candidate *kind = op->along_axis ? &along_axis : &elementwise;
      kind->is_unclear |= kind->op && kind->op != op;
      kind->op = op;
      along_axis.is_unclear |= !op->along_axis && is_among(words[i], CHANGE_ANY);
      if (g_str_has_suffix(words[i + count - 1], "f") && !g_str_has_suffix(op->name, "f")) {
        g_strlcpy(name->types, "f32", sizeof name->types);
      }
    } else {
      along_axis.is_unclear |= is_among(words[i], CHANGE_ANY);
      elementwise.is_unclear |=
          is_among(words[i], CHANGE_ANY) || is_among(words[i], CHANGE_ELEMENTWISE);
    }
  }
  // QuickGELU is x sigmoid(1.702 x). Anything else that is quick is only that.
  elementwise.is_unclear |= g_strv_contains((const char *const *)words, "quick") &&
                            g_strv_contains((const char *const *)words, "gelu");
  const candidate *chosen = along_axis.op ? &along_axis : &elementwise;
  name->op = chosen->is_unclear ? NULL : chosen->op;
}

// As in exp_u4, exp_u8 and exp_u16. But u8 is a type wherever it may be the function's.
static bool is_unrolling(const char *word, const operation *op) {
  const type_pair bytes = {.input = type_named("u8"), .output = type_named("u8")};
  return strcmp(word, "u8") == 0 && op && !op->along_axis && !op->takes(bytes);
}

static void read_types(GStrv words, function_name *name) {
  for (; *words; words++) {
    for (size_t i = 0; i < G_N_ELEMENTS(TYPE_WORDS); i++) {
      const char *type = TYPE_WORDS[i].type;
      if (!is_among(*words, TYPE_WORDS[i].words) || is_unrolling(*words, name->op)) {
        continue;
      }
      if (!type || (*name->types && strcmp(name->types, type) != 0)) {
        name->why_no_types = type ? "it names more than one" : "it names one that has no reference";
        *name->types = '\0';
        return;
      }
      g_strlcpy(name->types, type, sizeof name->types);
    }
  }
}

void name_words_read(const char *symbol, function_name *name) {
  g_auto(GStrv) words = words_of(symbol);
  read_operation(words, name);
  read_types(words, name);
  if (name->op && name->op->along_axis && *name->types && !type_named(name->types)->digits) {
    name->why_no_types = "integers stand for real numbers at a scale that it does not give";
    *name->types = '\0';
  }
}

#include "harness/cases/case_text.h"

enum { MOST_GAP = 65536, MOST_CALLS = 1 << 30 };

typedef struct {
  GHashTable *fields; // each key's values, in order
  char *defect;
} reader;

static void object_to(reader *r, const char *key) {
  if (!r->defect) {
    r->defect = g_strdup_printf("its '%s' is missing or wrong", key);
  }
}

// Removes a key's next value; the caller frees it.
static char *take(reader *r, const char *key) {
  GQueue *values = g_hash_table_lookup(r->fields, key);
  return values ? g_queue_pop_head(values) : NULL;
}

static GStrv take_list(reader *r, const char *key) {
  g_autofree char *text = take(r, key);
  return g_strsplit(text ? text : "", ":", -1);
}

static guint64 count_in(reader *r, const char *key, const char *text, guint64 most) {
  guint64 count = 0;
  if (text && !g_ascii_string_to_unsigned(text, 10, 0, most, &count, NULL)) {
    object_to(r, key);
  }
  return count;
}

static guint64 take_count(reader *r, const char *key, guint64 most) {
  g_autofree char *text = take(r, key);
  return count_in(r, key, text, most);
}

// The first of the names if the key is not there.
static size_t take_choice(reader *r, const char *key, const char *const names[], size_t count) {
  g_autofree char *text = take(r, key);
  for (size_t i = 0; i < count; i++) {
    if (!text || strcmp(text, names[i]) == 0) {
      return i;
    }
  }
  object_to(r, key);
  return 0;
}

static GStrv take_required(reader *r, const char *key) {
  GStrv one = g_new0(char *, 2);
  one[0] = take(r, key);
  if (!one[0]) {
    object_to(r, key);
    one[0] = g_strdup("");
  }
  return one;
}

// NULL if there is none.
static GStrv take_all(reader *r, const char *key) {
  GPtrArray *all = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (char *value = NULL; (value = take(r, key));) {
    g_ptr_array_add(all, value);
  }
  return (GStrv)g_ptr_array_free(all, !all->len);
}

static void read_selection(reader *r, parsed_case *result) {
  result->ops = take_required(r, "op");
  result->types = take_required(r, "types");
  result->backends = take_required(r, "backend");
  result->variants = take_required(r, "variant");
  result->signature = take(r, "signature");
  result->call = take(r, "call");
  result->isas = take_all(r, "isa");
  result->cflags = take_all(r, "cflags");
  result->folder = take(r, "folder");
  result->claims = take_all(r, "claim");
  result->reference = take(r, "reference");
  g_autofree char *overread = take(r, "overread");
  result->overread = overread ? (int)count_in(r, "overread", overread, MOST_OVERREAD) : -1;
  g_autofree char *max_ulp = take(r, "max_ulp");
  if (max_ulp && !(parse_number(max_ulp, &result->max_ulp) && result->max_ulp >= 0)) {
    object_to(r, "max_ulp");
  }
  result->emulate = take_count(r, "emulate", 1);
  result->vectors.bits = (uint32_t)take_count(r, "vector_bits", 1 << 16);
  result->vectors.agnostic_lanes =
      (uint32_t)take_choice(r, "agnostic_lanes", AGNOSTIC_LANES_NAMES, WIRE_LANES_COUNT);
  result->problem.op = operation_named(result->ops[0]);
  if (!result->problem.op) {
    object_to(r, "op");
  } else if (!type_pair_parse(result->types[0], &result->problem.types) ||
             !result->problem.op->takes(result->problem.types)) {
    object_to(r, "types");
  }
}

static void read_placement(reader *r, struct placement *placement) {
  g_auto(GStrv) names = take_list(r, "layout");
  layout *layouts[] = {&placement->input, &placement->output};
  for (size_t side = 0; side < MIN(g_strv_length(names), 2); side++) {
    *layouts[side] = layout_named(names[side]);
    if (*layouts[side] == LAYOUT_COUNT) {
      *layouts[side] = LAYOUT_DENSE;
      object_to(r, "layout");
    }
  }
  placement->in_place = take_count(r, "in_place", MAX_INPUTS);
  placement->at_start = take_count(r, "at_start", 1);
  placement->in_turn = take_count(r, "in_turn", 1);
  placement->gap = take_count(r, "gap", MOST_GAP);
  placement->offset = take_count(r, "offset", MOST_GAP);
  placement->skew = take_count(r, "skew", MOST_GAP);
  placement->far_apart = take_count(r, "far_apart", 1);
  placement->threads = take_count(r, "threads", MOST_THREADS);
  placement->contents = (filler)take_choice(r, "filler", FILLER_NAMES, FILLER_COUNT);
  g_auto(GStrv) sliced = take_list(r, "sliced");
  for (size_t side = 0; side < MIN(g_strv_length(sliced), 2); side++) {
    placement->sliced[side] = (uint8_t)count_in(r, "sliced", sliced[side], UINT8_MAX);
  }
}

static void read_shape(reader *r, struct problem *problem) {
  g_autofree char *extents = take(r, "shape");
  if (!extents || shape_parse(extents, &problem->extents)) {
    object_to(r, "shape");
    problem->extents = (shape){0};
  }
  const size_t last = shape_last_axis(&problem->extents);
  g_autofree char *axis = take(r, "axis");
  problem->axis = axis ? count_in(r, "axis", axis, last) : last;
  if (problem->axis != last && (!problem->op->along_axis || problem->op->last_axis_only)) {
    object_to(r, "axis");
  }
  g_auto(GStrv) masks = take_list(r, "broadcast");
  for (size_t i = 0; i < MAX_INPUTS && masks[i]; i++) {
    problem->broadcast[i] = (uint8_t)count_in(r, "broadcast", masks[i], UINT8_MAX);
  }
  g_auto(GStrv) origin = take_list(r, "origin");
  for (size_t i = 0; i < ULPB_MAX_RANK && origin[i]; i++) {
    problem->origin[i] = count_in(r, "origin", origin[i], MAX_ELEMENTS);
  }
}

static void read_params(reader *r, parsed_case *result) {
  struct problem *problem = &result->problem;
  g_autoptr(GString) text = g_string_new(NULL);
  for (char *param = NULL; (param = take(r, "param")); g_free(param)) {
    g_string_append_printf(text, "%s%s", text->len ? "," : "", param);
  }
  problem->params = result->params = text->len ? g_strdup(text->str) : NULL;
  parameters unused;
  char *defect = operation_parse_params(problem->op, problem->params, problem->types, &unused);
  if (defect) {
    g_free(r->defect);
    r->defect = defect;
  }
}

static void read_inputs(reader *r, parsed_case *result) {
  struct problem *problem = &result->problem;
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (char *file = NULL; (file = take(r, "file")); g_free(file)) {
    g_strv_builder_add(files, file);
  }
  result->inputs = g_strv_builder_end(files);
  for (size_t input = 0; input < MAX_INPUTS; input++) {
    g_auto(GStrv) words = take_list(r, "values");
    problem->values[input] = words[0] && (!input || problem->values[input - 1])
                                 ? g_array_new(FALSE, FALSE, sizeof(double))
                                 : NULL;
    for (GStrv word = words; *word && problem->values[input]; word++) {
      char *end = NULL;
      const double value = g_ascii_strtod(*word, &end);
      g_array_append_val(problem->values[input], value);
      if (*end || !**word) {
        object_to(r, "values");
      }
    }
  }
  g_autofree char *bits = take(r, "bits");
  problem->is_sweep = bits;
  problem->first_bits = count_in(r, "bits", bits, UINT32_MAX);
  if (bits && !operation_can_sweep(problem->op, problem->types)) {
    object_to(r, "bits");
  }
  g_autofree char *name = take(r, "pattern");
  problem->source = name ? operation_pattern(problem->op, name) : NULL;
  if (name && !problem->source) {
    object_to(r, "pattern");
  }
  problem->period = take_count(r, "period", MAX_ELEMENTS);
  problem->assorted = take_count(r, "assorted", 1);
  problem->seed = take_count(r, "seed", UINT64_MAX);
}

static void free_values(void *values) { g_queue_free_full(values, g_free); }

static void split_fields(reader *r, const char *text) {
  g_auto(GStrv) fields = g_strsplit(text, ",", -1);
  for (GStrv field = fields; *field; field++) {
    char *equals = strchr(*field, '=');
    char *value = equals ? g_uri_unescape_string(equals + 1, NULL) : NULL;
    g_autofree char *key = g_strndup(*field, strcspn(*field, "="));
    if (!value) {
      object_to(r, key);
      continue;
    }
    if (!g_hash_table_contains(r->fields, key)) {
      g_hash_table_insert(r->fields, g_strdup(key), g_queue_new());
    }
    g_queue_push_tail(g_hash_table_lookup(r->fields, key), value);
  }
}

static void object_if_unread(void *key, void *values, void *r) {
  if (!g_queue_is_empty(values)) {
    object_to(r, key);
  }
}

static GHashTable *fields_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_values);
}

char *case_value(const char *text, const char *key) {
  g_autoptr(GHashTable) fields = fields_new();
  reader r = {.fields = fields};
  split_fields(&r, text);
  g_free(r.defect);
  return take(&r, key);
}

char *case_parse(const char *text, parsed_case *result) {
  g_autoptr(GHashTable) fields = fields_new();
  reader r = {fields, NULL};
  *result = (parsed_case){
      .max_ulp = -1, .files = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_file_free)};
  split_fields(&r, text);
  read_selection(&r, result);
  if (!r.defect) {
    struct problem *problem = &result->problem;
    read_shape(&r, problem);
    read_params(&r, result);
    read_placement(&r, &problem->placement);
    read_inputs(&r, result);
    problem->twice = take_count(&r, "twice", 1);
    problem->rounds = take_count(&r, "rounds", MOST_CALLS);
    problem->timed_calls = take_count(&r, "timed_calls", MOST_CALLS);
    problem->prior = (prior_call)take_choice(&r, "prior", PRIOR_NAMES, PRIOR_COUNT);
    problem->after = take_count(&r, "after", MOST_GAP);
    g_hash_table_foreach(fields, object_if_unread, &r);
  }
  return r.defect;
}

void parsed_case_clear(parsed_case *parsed) {
  problem_clear(&parsed->problem);
  char **texts[] = {&parsed->params, &parsed->signature, &parsed->call, &parsed->folder,
                    &parsed->reference};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_clear_pointer(texts[i], g_free);
  }
  GStrv *lists[] = {&parsed->ops,    &parsed->types, &parsed->backends, &parsed->variants,
                    &parsed->inputs, &parsed->isas,  &parsed->cflags,   &parsed->claims};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_clear_pointer(lists[i], g_strfreev);
  }
  g_clear_pointer(&parsed->files, g_ptr_array_unref);
}

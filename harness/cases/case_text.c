#include "harness/cases/case_text.h"

#include <inttypes.h>
#include <math.h>

#include "harness/io/files.h"
#include "reference/bits.h"

char *value_text(const element_type *type, double value) {
  for (int digits = 6;; digits++) {
    g_autofree char *text =
        g_strdup_printf("%.*g", type->digits ? digits : 10, isnan(value) ? NAN : value);
    if (digits == 17 || isnan(value) || type_round(type, g_ascii_strtod(text, NULL)) == value) {
      return g_steal_pointer(&text);
    }
  }
}

// A kernel may fail on one sign or payload alone. As strtod reads it, with the brackets escaped.
static char *nan_text(double value) {
  const uint64_t payload = bits_of_double(value) & ((UINT64_C(1) << 51) - 1);
  const char *word = signbit(value) ? "-nan" : "nan";
  return payload ? g_strdup_printf("%s%%280x%" PRIx64 "%%29", word, payload) : g_strdup(word);
}

// Escaped as in a URL, so that a case needs no quoting.
static void append_text(GString *text, const char *key, const char *value) {
  if (value) {
    g_string_append_printf(text, ",%s=", key);
    g_string_append_uri_escaped(text, value, "/:+=", FALSE);
  }
}

static void append_count(GString *text, const char *key, uint64_t count) {
  if (count) {
    g_string_append_printf(text, ",%s=%" PRIu64, key, count);
  }
}

static void append_counts(GString *text, const char *key, const size_t *counts, size_t length) {
  while (length && !counts[length - 1]) {
    length--;
  }
  for (size_t i = 0; i < length; i++) {
    g_string_append_printf(text, i ? "%.0s:%zu" : ",%s=%zu", key, counts[i]);
  }
}

static void append_inputs(GString *text, const struct problem *problem) {
  for (size_t input = 0; input < MAX_INPUTS; input++) {
    const tensor_file *file = problem->files[input];
    const GArray *list = problem->values[input];
    size_t count = list ? list->len : 0;
    const double *values = list ? (const double *)list->data : NULL;
    if (file && !file->argument) {
      count = shape_elements(&file->extents);
      values = g_bytes_get_data(file->data, NULL);
    }
    append_text(text, "file", file ? file->argument : NULL);
    for (size_t i = 0; i < count; i++) {
      const bool plain = !input || !problem->params;
      const element_type *type = plain && !file ? problem->types.input : type_named("f64");
      g_autofree char *value = isnan(values[i]) ? nan_text(values[i]) : value_text(type, values[i]);
      g_string_append_printf(text, "%s%s", i ? ":" : ",values=", value);
    }
  }
  append_counts(text, "origin", problem->origin, ULPB_MAX_RANK);
  if (problem->is_sweep) {
    g_string_append_printf(text, ",bits=%" PRIu64, problem->first_bits);
  } else if (problem->source) {
    g_string_append_printf(text, ",pattern=%s%s,seed=%" PRIu64,
                           problem->source->is_timed ? "timed_" : "", problem->source->name,
                           problem->seed);
    append_count(text, "period", problem->period);
    append_count(text, "assorted", problem->assorted);
  }
}

char *problem_text(const struct problem *problem) {
  g_autofree char *extents = shape_text(&problem->extents);
  const struct placement *placement = &problem->placement;
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "shape=%s", extents);
  if (problem->axis != shape_last_axis(&problem->extents)) {
    g_string_append_printf(text, ",axis=%zu", problem->axis);
  }
  size_t broadcast[MAX_INPUTS];
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    broadcast[i] = problem->broadcast[i];
  }
  append_counts(text, "broadcast", broadcast, MAX_INPUTS);
  g_auto(GStrv) params = g_strsplit(problem->params ? problem->params : "", ",", -1);
  for (GStrv param = params; *param; param++) {
    append_text(text, "param", *param);
  }
  if (placement->input != LAYOUT_DENSE || placement->output != LAYOUT_DENSE) {
    g_string_append_printf(text, ",layout=%s:%s", LAYOUT_NAMES[placement->input],
                           LAYOUT_NAMES[placement->output]);
  }
  append_count(text, "in_place", placement->in_place);
  append_count(text, "at_start", placement->at_start);
  append_count(text, "gap", placement->gap);
  append_count(text, "offset", placement->offset);
  append_count(text, "skew", placement->skew);
  append_count(text, "far_apart", placement->far_apart);
  append_counts(text, "sliced", (size_t[]){placement->sliced[0], placement->sliced[1]}, 2);
  append_count(text, "threads", placement->threads);
  append_count(text, "in_turn", placement->in_turn && placement->threads);
  append_count(text, "rounds", problem->rounds);
  append_text(text, "filler", placement->contents ? FILLER_NAMES[placement->contents] : NULL);
  append_count(text, "timed_calls", problem->timed_calls);
  append_count(text, "twice", problem->twice);
  append_count(text, "after", problem->after);
  append_text(text, "prior", problem->prior ? PRIOR_NAMES[problem->prior] : NULL);
  append_inputs(text, problem);
  return g_string_free(text, FALSE);
}

static void append_word(GString *command_line, const char *word) {
  g_autofree char *quoted = shell_word(word);
  g_string_append(command_line, quoted);
}

static void append_texts(GString *text, const char *key, GStrv values) {
  for (; values && *values; values++) {
    append_text(text, key, *values);
  }
}

// All that the kernel's request says, so that the case holds from any folder and with no other
// file.
static void append_selection(GString *text, const struct kernel *kernel) {
  const backend_request *request = kernel->request;
  const char *alone = kernel->function ? kernel->function->own_argument : NULL;
  append_text(text, "backend", alone ? alone : kernel->argument);
  append_text(text, "variant", alone ? "default" : kernel->row->variant);
  if (kernel->function) {
    append_text(text, "signature", request->signature);
    append_text(text, "call", request->call);
    if (request->overread >= 0) {
      g_string_append_printf(text, ",overread=%d", request->overread);
    }
  }
  if (kernel->isa) {
    g_autofree char *folder =
        g_canonicalize_filename(request->folder ? request->folder : ".", NULL);
    append_text(text, "isa", kernel->isa->name);
    append_texts(text, "cflags", request->cflags);
    append_text(text, "folder", request->cflags ? folder : NULL);
  }
  append_texts(text, "claim", request->claims);
  append_text(text, "reference", kernel->op->reference);
}

char *replay_command(const struct kernel *kernel, const struct problem *problem, double max_ulp) {
  const catalog_settings *given = kernel->selected_by;
  GString *text = g_string_new(NULL);
  append_word(text, g_get_application_name());
  g_autofree char *of_problem = problem_text(problem);
  g_string_append_printf(text, " replay op=%s", problem->op->name);
  append_text(text, "types", kernel->row->types);
  append_selection(text, kernel);
  if (max_ulp >= 0) {
    g_string_append_printf(text, ",max_ulp=%.17g", max_ulp);
  }
  append_count(text, "emulate", given->emulate);
  append_count(text, "vector_bits", kernel->vectors.bits);
  const uint32_t lanes = kernel->vectors.agnostic_lanes;
  append_text(text, "agnostic_lanes", lanes ? AGNOSTIC_LANES_NAMES[lanes] : NULL);
  g_string_append_printf(text, ",%s", of_problem);
  if (given->launcher) {
    append_word(g_string_append(text, " --launcher "), given->launcher);
  }
  return g_string_free(text, FALSE);
}

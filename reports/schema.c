#include "reports/schema.h"

#include <math.h>

#include "reports/predicates.h"

const char *const KIND_NAMES[] = {"", "list", "verify", "bench", "judge", "gate", "pick", NULL};
const char *const VERDICT_NAMES[] = {"", "pass", "fail", "skip", "inconclusive", NULL};
const char *const EXECUTION_NAMES[] = {"", "native", "emulated", NULL};
const char *const CHECK_NAMES[] = {"",         "presence", "claim", "verify",
                                   "accuracy", "time",     "count", NULL};
static const char *const BOUND_NAMES[] = {"", "claim", "max-ulp", "textbook", NULL};
static const char *const UNIT_NAMES[] = {"", "LSB", NULL};
static const char *const REASON_NAMES[] = {
    "",          "unavailable", "unsupported",    "not_applicable",
    "not_asked", "refused",     "nothing_judged", "interrupted",
    NULL};

// Each describes a member of the struct that OWNER names. NAMED, F and IN take the field's type
// from the member's C type.
// clang-format off
#define AS(key, member, ...) {key, offsetof(OWNER, member), __VA_ARGS__}
#define NAMED(key, member) AS(key, member, _Generic(((OWNER *)0)->member, const char *: FIELD_TEXT, \
    double: FIELD_NUMBER, uint64_t: FIELD_COUNT, int64_t: FIELD_INTEGER, bool: FIELD_FLAG, \
    GPtrArray *: FIELD_TEXTS))
#define F(member) NAMED(#member, member)
#define IN(group, member) NAMED(#member, group.member) // NOLINT(bugprone-macro-parentheses)
#define ENUM(member, list) AS(#member, member, FIELD_ENUM, .names = (list))
#define ONE(member, inner) AS(#member, member, FIELD_RECORD, .record = &(inner))
#define MANY(member, inner) AS(#member, member, FIELD_RECORDS, .record = &(inner))
#define FIELDS(...) .size = sizeof(OWNER), .fields = (const struct field[]){__VA_ARGS__, {0}}
// clang-format on

static const char *text_in(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

// JSON has no infinity, so a file that has `elements` and no error means an infinite one.
static double error_as_read(double error, uint64_t elements) {
  return isnan(error) && elements ? INFINITY : error;
}

// `exact_domain` is in hexadecimal. `domain` is for people, but the first release wrote no other.
static void read_claim(void *value, json_t *rest) {
  struct claim *claim = value;
  claim->exists = true;
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag; each++) {
    claim->flags |= json_is_true(json_object_get(rest, each->name)) ? each->flag : 0;
    json_object_del(rest, each->name);
  }
  const bool is_exact = *text_in(rest, "exact_domain");
  const char *domain = text_in(rest, is_exact ? "exact_domain" : "domain");
  const char *comma = strchr(domain, ',');
  if (comma) {
    claim->flags |= ULPB_BOUNDED_DOMAIN;
    claim->input_min = g_ascii_strtod(domain + 1, NULL);
    claim->input_max = g_ascii_strtod(comma + 1, NULL);
    claim->domain_is_rounded = !is_exact;
    json_object_del(rest, "domain");
    json_object_del(rest, "exact_domain");
  }
}

static void write_claim(const void *value, json_t *object) {
  const struct claim *claim = value;
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag && claim->exists; each++) {
    if (each->stored_if_off || (claim->flags & each->flag)) {
      json_object_set_new(object, each->name, json_boolean(claim->flags & each->flag));
    }
  }
  if (claim->flags & ULPB_BOUNDED_DOMAIN) {
    g_autofree char *domain = claim_domain_text(claim);
    json_object_set_new(object, "domain", json_string(domain));
    json_object_set_new(object, "exact_domain",
                        claim->domain_is_rounded
                            ? NULL
                            : json_sprintf("[%a, %a]", claim->input_min, claim->input_max));
  }
}

static void read_part(void *value, json_t *rest) {
  (void)rest;
  struct part *part = value;
  part->max_ulp = error_as_read(part->max_ulp, part->elements);
}

// False unless extents_text gives the same text back.
static bool read_shape(const char *text, struct extents *shape) {
  g_auto(GStrv) operands = g_strsplit(text, ":", MOST_SHOWN_OPERANDS);
  struct extents read = {.operands = g_strv_length(operands)};
  for (size_t i = 0; i < read.operands; i++) {
    g_auto(GStrv) extents =
        g_strsplit(strcmp(operands[i], "scalar") == 0 ? "" : operands[i], "x", ULPB_MAX_RANK);
    read.rank = g_strv_length(extents);
    for (size_t d = 0; d < read.rank; d++) {
      const size_t extent = g_ascii_strtoull(extents[d], NULL, 10);
      read.extent[d] = extent != 1 || !i ? extent : read.extent[d];
      read.broadcast[i] |= (unsigned)(extent == 1 && read.operands > 1) << d;
    }
  }
  g_autofree char *again = extents_text(&read);
  *shape = strcmp(text, again) == 0 ? read : *shape;
  return shape->operands;
}

// The first release wrote no codes, but only these reasons.
static enum reason_code code_of_old_reason(const char *reason) {
  static const struct {
    const char *pattern;
    enum reason_code code;
  } REASONS[] = {{"refused*", REASON_REFUSED},
                 {"takes only*", REASON_REFUSED},
                 {"no element*", REASON_NOTHING_JUDGED},
                 {"built, never run*", REASON_UNSUPPORTED},
                 {"emulated time is n*", REASON_UNSUPPORTED},
                 {"there is no operation*", REASON_UNSUPPORTED},
                 {"* has no reference for*", REASON_UNSUPPORTED},
                 {"the tensor is empty", REASON_NOT_APPLICABLE},
                 {"does not take this layout", REASON_NOT_APPLICABLE},
                 {"counting is limited*", REASON_NOT_APPLICABLE},
                 {"an emulated sweep*", REASON_NOT_ASKED},
                 {"stored timings*", REASON_NOT_ASKED}};
  for (size_t i = 0; i < G_N_ELEMENTS(REASONS); i++) {
    if (g_pattern_match_simple(REASONS[i].pattern, reason)) {
      return REASONS[i].code;
    }
  }
  return REASON_UNAVAILABLE;
}

static void read_result(void *value, json_t *rest) {
  struct result *result = value;
  result->max_ulp = error_as_read(result->max_ulp, result->elements);
  if (read_shape(text_in(rest, "shape"), &result->shape)) {
    json_object_del(rest, "shape");
  }
  const char *name = NULL;
  json_t *number = NULL;
  json_object_foreach(json_object_get(rest, "figures"), name, number) {
    const struct figure figure = {.name = intern(name), .value = json_number_value(number)};
    g_array_append_val(result->figures, figure);
  }
  json_object_del(rest, "figures");
  if (result->verdict == VERDICT_SKIP && !result->reason_code) {
    result->reason_code = code_of_old_reason(result->reason);
    result->code_is_derived = true;
  }
}

static void write_result(const void *value, json_t *object) {
  const struct result *result = value;
  g_autofree char *shape = extents_text(&result->shape);
  json_object_set_new(object, "shape", json_of_text(shape));
  g_autoptr(json_t) figures = json_object();
  EACH_STRUCT(struct figure, figure, result->figures) {
    json_object_set_new(figures, figure->name, json_of_number(figure->value));
    json_object_set(object, "figures", figures);
  }
  if (result->code_is_derived) {
    json_object_del(object, "reason_code");
  }
}

static void read_results(GPtrArray *results, json_t *rest, const char *key) {
  const json_t *array = json_object_get(rest, key);
  for (size_t i = 0; i < json_array_size(array); i++) {
    struct result *result = result_new(KIND_NONE);
    record_read(&RESULT_RECORD, result, json_array_get(array, i));
    g_ptr_array_add(results, result);
  }
  if (json_is_array(array)) {
    json_object_del(rest, key);
  }
}

// A file keeps the problems that did not apply apart from its results. Shards and the gate need
// them, since the other part or the other side may have taken them.
static void read_document(void *value, json_t *rest) {
  const struct document *document = value;
  read_results(document->results, rest, "results");
  read_results(document->results, rest, "not_applicable");
}

static json_t *json_of_results(const GPtrArray *results) {
  json_t *array = json_array();
  EACH_RESULT(result, results) {
    json_array_append_new(array, record_to_json(&RESULT_RECORD, result));
  }
  return array;
}

static void write_document(const void *value, json_t *object) {
  const struct document *document = value;
  g_autoptr(GPtrArray) applied = g_ptr_array_new();
  g_autoptr(GPtrArray) inapplicable = g_ptr_array_new();
  split_by_applicability(document->results, applied, inapplicable);
  g_autoptr(json_t) fields = json_copy(object);
  json_object_clear(object); // so that a file starts with these two
  json_object_set_new(object, "format", json_integer(RESULT_FORMAT));
  json_object_set_new(object, "complete", json_boolean(document->complete));
  json_object_update(object, fields);
  json_object_set_new(object, "results", json_of_results(applied));
  if (inapplicable->len) {
    json_object_set_new(object, "not_applicable", json_of_results(inapplicable));
  }
}

// clang-format off
#define OWNER struct claim
static const struct record CLAIM = {
    FIELDS(F(max_ulp), F(max_absolute), F(alignment), F(overread), F(output_overread),
           F(sum_depth)), read_claim, write_claim};
#undef OWNER

#define OWNER struct witness
const struct record WITNESS_RECORD = {FIELDS(
    NAMED("case", case_text), F(element), F(input), F(got), F(exact), F(ulp), F(allowed_ulp),
    F(kind), F(order), F(cause), F(values), F(replay), F(passes_with))};
#undef OWNER

#define OWNER struct known_failure
static const struct record KNOWN_FAILURE = {FIELDS(F(reason), F(date))};
#undef OWNER

#define OWNER struct backward_steps
static const struct record BACKWARD_STEPS = {FIELDS(
    F(count), F(first), F(largest), F(largest_ulp))};
#undef OWNER

#define OWNER struct bin
static const struct record HISTOGRAM_BIN = {FIELDS(NAMED("up_to_ulp", at), F(count))};
static const struct record INPUT_BIN = {FIELDS(NAMED("input", at), F(max_ulp))};
static const struct record LENGTH_BIN = {FIELDS(AS("length", at, FIELD_WHOLE), F(max_ulp))};
#undef OWNER

#define OWNER struct figure
static const struct record FIGURE = {FIELDS(F(name))};
#undef OWNER

#define OWNER struct part
static const struct record OUTPUT = {FIELDS(
    NAMED("name", output), NAMED(NULL, inputs), F(elements), F(max_ulp), F(mean_ulp)), read_part};
static const struct record PART = {FIELDS(
    F(output), F(length), F(inputs), F(lines), F(elements), F(max_ulp), F(mean_ulp),
    AS("sample", sample, FIELD_HASH)), read_part};
#undef OWNER

#define OWNER struct loop_line
static const struct record LOOP_LINE = {FIELDS(F(address), F(count), F(instruction), F(after_gap))};
#undef OWNER

#define OWNER struct result
const struct record RESULT_RECORD = {FIELDS(
    ENUM(kind, KIND_NAMES), AS("check", gate.check, FIELD_ENUM, .names = CHECK_NAMES),
    IN(gate, base), F(backend), F(op), F(types), F(variant), F(features),
    ENUM(execution, EXECUTION_NAMES), F(target), F(cpu), F(vector_bits), F(agnostic_lanes),
    F(peer), F(compiler), F(build), F(assumed), ONE(claim, CLAIM),
    F(input), F(axis), F(layout), F(offset), F(params), F(threads),
    AS("sample", sample, FIELD_HASH), F(sample_name), NAMED(NULL, sample_label),
    ENUM(verdict, VERDICT_NAMES), ENUM(reason_code, REASON_NAMES), F(reason), F(notes),
    ENUM(unit, UNIT_NAMES), F(max_ulp), F(raw_max_ulp), F(mean_ulp),
    ENUM(bound, BOUND_NAMES), F(bound_ulp), F(budget_used), F(budget_ulp),
    F(problems), F(elements), F(refused), F(flushed), MANY(outputs, OUTPUT), MANY(parts, PART),
    AS(NULL, figures, FIELD_RECORDS, .record = &FIGURE), MANY(histogram, HISTOGRAM_BIN),
    MANY(error_by_input, INPUT_BIN), F(error_input), MANY(error_by_length, LENGTH_BIN),
    ONE(worst, WITNESS_RECORD), ONE(failure, WITNESS_RECORD), F(failure_kinds),
    AS("accepted_failure", known, FIELD_RECORD, .record = &KNOWN_FAILURE),
    ONE(backward_steps, BACKWARD_STEPS),
    IN(timing, ns_per_element), IN(timing, elements_per_second), IN(timing, gb_per_second),
    IN(timing, spread_percent), IN(timing, copy_ns_per_element), IN(timing, copy_gb_per_second),
    IN(timing, copy_share), F(bytes), AS("samples_ns_per_element", timing.samples, FIELD_NUMBERS),
    IN(timing, fastest_peer), IN(timing, speedup), IN(timing, speedup_low),
    IN(timing, speedup_high),
    NAMED("count_unit", counting.unit), IN(counting, count),
    NAMED("count_per_element", counting.per_element),
    AS("hottest_loop", counting.hottest_loop, FIELD_RECORDS, .record = &LOOP_LINE),
    IN(gate, part), IN(gate, ratio), IN(gate, ratio_low), IN(gate, ratio_high),
    IN(gate, threshold_percent), IN(gate, processes), IN(gate, base_max_ulp), IN(gate, base_count),
    IN(gate, accepted), IN(gate, acceptance)), read_result, write_result};
#undef OWNER

#define OWNER struct run // which starts with its machine
#define MACHINE_FIELDS IN(machine, cpu), IN(machine, architecture), IN(machine, processors), \
    IN(machine, features), IN(machine, system), AS("cache_bytes", machine.cache_bytes, FIELD_NUMBERS)
const struct record MACHINE_RECORD = {
    sizeof(struct machine), (const struct field[]){MACHINE_FIELDS, {0}}};
static const struct record RUN = {FIELDS(MACHINE_FIELDS, F(seed), F(started), F(version))};
#undef OWNER

#define OWNER struct shard
static const struct record SHARD = {FIELDS(F(index), F(count), F(job))};
#undef OWNER

#define OWNER struct document
const struct record DOCUMENT_RECORD = {FIELDS(
    F(complete), F(version), F(started), NAMED(NULL, file), ONE(machine, MACHINE_RECORD), F(seed),
    ONE(shard, SHARD), F(base), F(candidate), MANY(runs, RUN), F(gaps), F(notes)),
    read_document, write_document};
// clang-format on

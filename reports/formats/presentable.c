#include "reports/formats/presentable.h"

#include <inttypes.h>
#include <math.h>

#include "reports/merge/merge.h"
#include "reports/schema.h"
#include "reports/wording.h"

// It would steer a terminal, reorder the text around it, or be illegal in XML.
static bool is_control(gunichar character) {
  const GUnicodeType type = g_unichar_type(character);
  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
         type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR ||
         character == 0xfffe || character == 0xffff;
}

static bool is_plain(const char *text) {
  while (g_ascii_isprint(*text)) {
    text++;
  }
  return !*text;
}

const char *printable(const char *text) {
  if (is_plain(text)) {
    return text;
  }
  g_autoptr(GString) shown = g_string_new(NULL);
  for (; *text; text = g_utf8_next_char(text)) {
    const gunichar character = g_utf8_get_char(text);
    if (character == '\n') {
      g_string_append(shown, "\\n");
    } else if (is_control(character)) {
      g_string_append_printf(shown, "\\u%04x", character);
    } else {
      g_string_append_unichar(shown, character);
    }
  }
  return intern(shown->str);
}

static void make_printable(const struct record *record, void *value) {
  g_autofree void *before = g_memdup2(value, record->size);
  record_unshare(record, value, printable);
  record_clear(record, before);
}

// Swaps them with a new result's, which has none.
static void drop_times(struct result *result) {
  g_autoptr(owned_result) untimed = result_new(KIND_NONE);
  const struct timing times = result->timing;
  result->timing = untimed->timing;
  untimed->timing = times;
}

// A kernel that failed may have stopped early, so the number of its problems tells nothing.
static bool has_known_sample(const struct result *result) {
  return result->kind != KIND_GATE && !isnan(result->max_ulp) &&
         (result->sample || is_pass(result));
}

// Where a kernel's vectors share out one sample, each has a hash of its own.
static bool share_one_sample(const struct result *a, const struct result *b) {
  return *a->agnostic_lanes && *b->agnostic_lanes && strcmp(a->sample_name, b->sample_name) == 0;
}

static bool samples_differ(const GPtrArray *results) {
  g_autoptr(grouping) by_vectors = group_by(results, BY_VECTOR_BITS);
  EACH_RESULT(result, results) {
    const bool is_shared = share_one_sample(result, first_of(results));
    if (!same_sample(result, first_of(is_shared ? group_of(by_vectors, result) : results))) {
      return true;
    }
  }
  return false;
}

// Labels each with its sample's name, and with part of the hash where two samples have one name, as
// under different seeds.
static void label_rivals(const GPtrArray *rivals) {
  EACH_RESULT(result, rivals) {
    g_autofree char *name = sample_text(result);
    result->sample_label = intern(name);
  }
  g_autoptr(grouping) namesakes = group_by(rivals, BY_SAMPLE);
  EACH_GROUP(group, namesakes) {
    const bool ambiguous = samples_differ(group);
    EACH_RESULT(result, group) {
      if (ambiguous) {
        result->sample_label =
            intern_format("%s #%04" PRIx64, result->sample_label, result->sample >> 48);
      }
    }
  }
}

static void label_samples(const GPtrArray *results) {
  g_autoptr(GPtrArray) measured = results_where(results, has_known_sample);
  g_autoptr(grouping) kinds = group_by(measured, BY_KIND);
  EACH_GROUP(kind, kinds) {
    bool names_differ = false;
    EACH_RESULT(result, kind) {
      names_differ |= strcmp(result->sample_name, first_of(kind)->sample_name) != 0;
    }
    EACH_RESULT(result, kind) { result->sample_label = names_differ ? result->sample_name : ""; }
  }
  g_autoptr(grouping) problems = group_by(measured, BY_KIND | BY_OP | BY_TYPES | BY_PROBLEM);
  EACH_GROUP(rivals, problems) {
    if (samples_differ(rivals)) {
      label_rivals(rivals);
    }
  }
}

// Leaves a note for each reason.
static void drop_inapplicable(struct document *document) {
  GPtrArray *applied = results_new();
  g_autoptr(GPtrArray) inapplicable = results_new();
  split_by_applicability(document->results, applied, inapplicable);
  g_ptr_array_set_free_func(document->results, NULL);
  g_ptr_array_unref(document->results);
  document->results = applied;
  g_autoptr(grouping) reasons = group_by(inapplicable, BY_REASON);
  EACH_GROUP(group, reasons) {
    g_autofree char *subject = group_subject_text(group);
    add_text(document->notes, "not applicable: %s: %s", subject, first_of(group)->reason);
  }
}

struct document *presentable(const struct document *document) {
  g_autoptr(GPtrArray) alone = g_ptr_array_new();
  g_ptr_array_add(alone, (void *)document);
  struct document *shown = documents_merge(alone);
  make_printable(&DOCUMENT_RECORD, shown);
  EACH_RESULT(result, shown->results) {
    make_printable(&RESULT_RECORD, result);
    if (result->execution == EXECUTION_EMULATED) {
      drop_times(result);
    }
  }
  drop_inapplicable(shown);
  label_samples(shown->results);
  return shown;
}

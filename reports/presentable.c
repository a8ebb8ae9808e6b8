#include "reports/presentable.h"

#include "reports/groups.h"
#include "reports/merge.h"

// It would steer a terminal, reorder the text around it, or be illegal in XML.
static bool is_control(gunichar character) {
  const GUnicodeType type = g_unichar_type(character);
  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
         type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR ||
         character == 0xfffe || character == 0xffff;
}

static char *printable(const char *text) {
  GString *shown = g_string_new(NULL);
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
  return g_string_free(shown, FALSE);
}

static bool is_plain(const char *text) {
  while (g_ascii_isprint(*text)) {
    text++;
  }
  return !*text;
}

static void copy_once(json_t **shown, json_t *original) {
  if (*shown == original) {
    *shown = json_copy(original);
    json_decref(original);
  }
}

// Shares what needs no change. Fields of our own have plain names, so the others are dropped.
// NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth
static json_t *with_printable_text(json_t *value) {
  if (json_is_string(value) && !is_plain(json_string_value(value))) {
    g_autofree char *text = printable(json_string_value(value));
    return json_string(text);
  }
  json_t *shown = json_incref(value);
  FOR_EACH(element, value) {
    g_autoptr(json_t) changed = with_printable_text(element);
    if (changed != element) {
      copy_once(&shown, value);
      json_array_set(shown, element_index, changed);
    }
  }
  const char *key = NULL;
  json_t *field = NULL;
  json_object_foreach(value, key, field) {
    g_autoptr(json_t) changed = with_printable_text(field);
    if (!is_plain(key)) {
      copy_once(&shown, value);
      json_object_del(shown, key);
    } else if (changed != field) {
      copy_once(&shown, value);
      json_object_set(shown, key, changed);
    }
  }
  return shown;
}

json_t *presentable(const json_t *document) {
  static const char *const TIMES[] = {"ns_per_element",
                                      "elements_per_second",
                                      "gb_per_second",
                                      "spread_percent",
                                      "samples_ns_per_element",
                                      "copy_ns_per_element",
                                      "copy_gb_per_second",
                                      "copy_share",
                                      "speedup",
                                      "speedup_low",
                                      "speedup_high",
                                      "fastest_peer"};
  g_autoptr(json_t) alone = json_pack("[O]", document);
  g_autoptr(json_t) merged = documents_merge(alone);
  g_autoptr(json_t) emulated = results_with(document_results(merged), "execution", "emulated");
  FOR_EACH(result, emulated) {
    for (size_t i = 0; i < G_N_ELEMENTS(TIMES); i++) {
      json_object_del(result, TIMES[i]);
    }
  }
  return with_printable_text(merged);
}

#include "harness/sources/function_pattern.h"

#include <fnmatch.h>

#define WILDCARDS "*?["

static char *without_template_arguments(const char *function) {
  GString *plain = g_string_new(NULL);
  int depth = 0;
  for (const char *at = function + (g_str_has_prefix(function, "::") ? 2 : 0); *at; at++) {
    depth += *at == '<';
    if (!depth) {
      g_string_append_c(plain, *at);
    }
    depth -= depth && *at == '>';
  }
  return g_strstrip(g_string_free(plain, FALSE));
}

static const char *without_scopes(const char *name) {
  const char *colon = strrchr(name, ':');
  return colon ? colon + 1 : name;
}

bool function_is_pattern(const char *function) {
  g_autofree char *plain = without_template_arguments(function);
  return strpbrk(plain, WILDCARDS);
}

// Outer scopes may be left out. Returns the shortest end of the name that matches, or NULL.
static const char *matching_end(const char *asked, const char *name) {
  const char *found = NULL;
  for (const char *end = name; end; end = strstr(end, "::") ? strstr(end, "::") + 2 : NULL) {
    if ((strchr(asked, ':') || !strchr(end, ':')) && fnmatch(asked, end, 0) == 0) {
      found = end;
    }
  }
  return found;
}

bool function_matches(const char *function, const char *name) {
  g_autofree char *plain = without_template_arguments(function);
  return matching_end(plain, name);
}

char *function_spelling(const char *function, const char *name) {
  const char *arguments = strchr(function, '<');
  return strstr(function, ">::") ? g_strdup(function) : g_strconcat(name, arguments, NULL);
}

char *function_literal(const char *function) {
  g_autofree char *plain = without_template_arguments(function);
  g_auto(GStrv) runs = g_regex_split_simple("\\[.[^]]*\\]|\\W", plain, G_REGEX_RAW, 0);
  const char *longest = "";
  for (GStrv run = runs; *run; run++) {
    longest = strlen(*run) >= strlen(longest) ? *run : longest;
  }
  return g_strdup(longest);
}

static bool is_break(char letter) { return !letter || letter == '_' || letter == ':'; }

char *function_variant(const char *function, const char *name) {
  g_autofree char *plain = without_template_arguments(function);
  const char *text = matching_end(plain, name);
  size_t head = strcspn(plain, WILDCARDS);
  size_t tail = 0;
  while (tail < strlen(plain) - head && !strchr("*?]", plain[strlen(plain) - 1 - tail])) {
    tail++;
  }
  size_t end = strlen(text) - tail;
  // Only whole words go: exp_u* leaves u4 of exp_u4.
  while (head && !is_break(text[head]) && !is_break(text[head - 1])) {
    head--;
  }
  while (end && !is_break(text[end]) && !is_break(text[end - 1])) {
    end++;
  }
  head += strspn(text + head, "_:");
  while (end > head && is_break(text[end - 1])) {
    end--;
  }
  return end > head ? g_strndup(text + head, end - head) : g_strdup("default");
}

bool symbol_is_of(const char *symbol, const char *name) {
  const char *own = without_scopes(name);
  g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(own), own);
  return strcmp(symbol, own) == 0 || (g_str_has_prefix(symbol, "_Z") && strstr(symbol, mangled));
}

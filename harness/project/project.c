#include "harness/project/project.h"

#include <math.h>

#include "harness/claims/claims.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"
#include "harness/io/text.h"
#include "harness/project/ini.h"
#include "harness/sources/instruction_sets.h"

enum { MOST_FILE_BYTES = 1 << 20 };

typedef enum {
  TEXT,
  WORDS,   // a list, parted by spaces or commas
  PHRASES, // a list, parted by commas
  FLAGS,   // a list with one member for each time that the key is given
  CLAIMS,  // as WORDS, but KEY = VALUE is one
  MAX_ULP, // one of the claims
  OVERREAD,
  AMOUNT,
} value_kind;

typedef struct {
  const char *name;
  value_kind kind;
  size_t field;
} key;

#define KEY(key_name, value, type, member)                                                         \
  {.name = (key_name), .kind = (value), .field = offsetof(type, member)}

// Each table ends with a NULL name.
static const key KERNEL_KEYS[] = {KEY("backend", TEXT, backend_request, backend),
                                  KEY("op", WORDS, backend_request, wanted.ops),
                                  KEY("types", WORDS, backend_request, wanted.types),
                                  KEY("variant", WORDS, backend_request, wanted.variants),
                                  KEY("signature", TEXT, backend_request, signature),
                                  KEY("overread", OVERREAD, backend_request, overread),
                                  KEY("call", TEXT, backend_request, call),
                                  KEY("isa", WORDS, backend_request, isas),
                                  KEY("cflags", FLAGS, backend_request, cflags),
                                  KEY("claim", CLAIMS, backend_request, claims),
                                  KEY("max-ulp", MAX_ULP, backend_request, claims),
                                  KEY("reference", TEXT, backend_request, reference),
                                  {0}};

static const key ACCEPT_KEYS[] = {KEY("kernel", TEXT, struct accept_section, kernel),
                                  KEY("op", TEXT, struct accept_section, op),
                                  KEY("types", TEXT, struct accept_section, types),
                                  KEY("variant", TEXT, struct accept_section, variant),
                                  KEY("failure", WORDS, struct accept_section, kinds),
                                  KEY("inputs", PHRASES, struct accept_section, inputs),
                                  KEY("says", TEXT, struct accept_section, says),
                                  KEY("up-to", AMOUNT, struct accept_section, up_to),
                                  KEY("until", TEXT, struct accept_section, until),
                                  {0}};

GStrv intern_lists(GStrv first, GStrv second) {
  static GHashTable *lists;
  lists = lists ? lists : g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) members = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_autoptr(GString) addresses = g_string_new(NULL);
  for (guint i = 0, count = count_of(first); i < count + count_of(second); i++) {
    const char *member = g_intern_string(i < count ? first[i] : second[i - count]);
    g_ptr_array_add(members, (void *)member);
    g_string_append_printf(addresses, "%p", (const void *)member);
  }
  void *identity = (void *)g_intern_string(addresses->str);
  if (members->len && !g_hash_table_contains(lists, identity)) {
    g_hash_table_insert(lists, identity, g_ptr_array_free(g_steal_pointer(&members), FALSE));
  }
  return g_hash_table_lookup(lists, identity);
}

static const key *key_named(const key *keys, const char *name) {
  while (keys->name && strcmp(keys->name, name) != 0) {
    keys++;
  }
  return keys->name ? keys : NULL;
}

static bool is_key(const char *name) {
  return key_named(KERNEL_KEYS, name) || key_named(ACCEPT_KEYS, name);
}

static GStrv members_of(value_kind kind, const char *value) {
  static const char *const SEPARATORS[] = {[WORDS] = "[\\s,]+",
                                           [PHRASES] = "\\s*[,\n][\\s,]*",
                                           [CLAIMS] = "(?<![=:\\s])[\\s,]++(?![=:])"};
  g_autoptr(GStrvBuilder) members = g_strv_builder_new();
  if (kind == FLAGS || kind == MAX_ULP) {
    g_strv_builder_add(members, intern_format("%s%s", kind == MAX_ULP ? "max_ulp=" : "", value));
    return g_strv_builder_end(members);
  }
  g_auto(GStrv) pieces = g_regex_split_simple(SEPARATORS[kind], value, G_REGEX_RAW, 0);
  for (GStrv piece = pieces; *piece; piece++) {
    g_auto(GStrv) parts = g_strsplit_set(*piece, kind == CLAIMS ? " \t\n" : "", -1);
    g_autofree char *member = g_strjoinv("", parts);
    if (*member) {
      g_strv_builder_add(members, member);
    }
  }
  return g_strv_builder_end(members);
}

static gboolean store(const key *which, const struct ini_entry *entry, void *field,
                      GError **error) {
  gint64 number = 0;
  switch (which->kind) {
  case TEXT:
    *(const char **)field = entry->value;
    return TRUE;
  case OVERREAD:
    if (!g_ascii_string_to_signed(entry->value, 10, 0, MOST_OVERREAD, &number, NULL)) {
      return fail_at(error, entry->line, "overread takes a whole number from 0 to %d, not '%s'",
                     MOST_OVERREAD, entry->value);
    }
    *(int *)field = (int)number;
    return TRUE;
  case AMOUNT:
    return (parse_number(entry->value, field) && isfinite(*(double *)field)) ||
           fail_at(error, entry->line, "%s takes a number, such as 2.5, not '%s'", entry->key,
                   entry->value);
  default: {
    g_auto(GStrv) members = members_of(which->kind, entry->value);
    *(GStrv *)field = intern_lists(*(GStrv *)field, members);
    return *members || fail_at(error, entry->line, "%s has no value", entry->key);
  }
  }
}

static gboolean refuse_key(const key *keys, const struct ini_entry *entry, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (; keys->name; keys++) {
    append_piece(names, ", ", keys->name);
  }
  return fail_at(error, entry->line, "unknown key '%s'; there are %s", entry->key,
                 g_strdelimit(names->str, "-", '_'));
}

static gboolean check_request(const void *read, GError **error) {
  const backend_request *request = read;
  if (request->backend && project_path(request->backend)) {
    return fail(error, ERROR_BAD_INPUT, "a backend cannot be another .ini file");
  }
  for (GStrv isa = request->isas; isa && *isa; isa++) {
    if (!instruction_set_named(*isa, error)) {
      return FALSE;
    }
  }
  return claims_check(request->claims, error) &&
         selection_validate(&(selection){.types = request->wanted.types}, error);
}

// `check` judges what has been read so far, so that an error names the line that caused it.
static gboolean read_entries(const struct ini_section *section, const key *keys, void *into,
                             gboolean (*check)(const void *, GError **), GError **error) {
  g_autoptr(GHashTable) seen = counter_new();
  EACH_STRUCT(const struct ini_entry, entry, section->entries) {
    const key *which = key_named(keys, entry->key);
    if (!which) {
      return refuse_key(keys, entry, error);
    }
    const bool is_list = which->kind >= WORDS && which->kind <= CLAIMS;
    if (count_occurrence(seen, entry->key) > 1 && !is_list) {
      return fail_at(error, entry->line, "%s is given twice in this section", entry->key);
    }
    if (!*entry->value && which->kind != FLAGS) {
      return fail_at(error, entry->line, "%s has no value", entry->key);
    }
    if (*entry->value && !store(which, entry, G_STRUCT_MEMBER_P(into, which->field), error)) {
      return FALSE;
    }
    if (!check(into, error)) {
      g_prefix_error(error, "line %u: ", entry->line);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean read_kernel(struct project *project, const struct ini_section *section,
                            const char *folder, GError **error) {
  if (strpbrk(section->name, "/@")) {
    return fail_at(error, section->line, "a kernel's name cannot have / or @");
  }
  EACH_STRUCT(const backend_request, other, project->kernels) {
    if (g_ascii_strcasecmp(other->name, section->name) == 0) {
      return fail_at(error, section->line, "there is already a [kernel %s]", other->name);
    }
  }
  backend_request request = {
      .name = section->name, .folder = folder, .is_section = true, .overread = -1};
  if (!read_entries(section, KERNEL_KEYS, &request, check_request, error)) {
    return FALSE;
  }
  // With a reference, which may come later, the operation's name is the user's own.
  EACH_STRUCT(const struct ini_entry, entry, section->entries) {
    g_auto(GStrv) ops = strcmp(entry->key, "op") == 0 ? members_of(WORDS, entry->value) : NULL;
    if (!request.reference && !selection_validate(&(selection){.ops = ops}, error)) {
      g_prefix_error(error, "line %u: ", entry->line);
      return FALSE;
    }
  }
  g_array_append_val(project->kernels, request);
  return request.backend || fail_at(error, section->line,
                                    "[kernel %s] needs a backend, such as "
                                    "backend = exp.c:my_exp",
                                    section->name);
}

static gboolean read_acceptance(struct project *project, const struct ini_section *section,
                                GError **error) {
  struct accept_section known = {.reason = section->name, .up_to = NAN};
  if (!read_entries(section, ACCEPT_KEYS, &known, known_failure_check_values, error)) {
    return FALSE;
  }
  g_array_append_val(project->known_failures, known);
  const char *lacking = known_failure_lacks(&known);
  return !lacking || fail_at(error, section->line, "[accept %s] needs %s", known.reason, lacking);
}

static gboolean read_section(struct project *project, const struct ini_section *section,
                             const char *folder, GError **error) {
  if (*section->name && strcmp(section->kind, "kernel") == 0) {
    return read_kernel(project, section, folder, error);
  }
  if (*section->name && strcmp(section->kind, "accept") == 0) {
    return read_acceptance(project, section, error);
  }
  return fail_at(error, section->line, "a section is [kernel NAME] or [accept REASON]");
}

struct project *project_parse(const char *text, const char *folder, GError **error) {
  g_autoptr(GArray) sections = ini_parse(text, is_key, error);
  if (!sections) {
    return NULL;
  }
  g_autoptr(owned_project) project = g_new(struct project, 1);
  *project =
      (struct project){.text = intern(text),
                       .kernels = g_array_new(FALSE, FALSE, sizeof(backend_request)),
                       .known_failures = g_array_new(FALSE, FALSE, sizeof(struct accept_section))};
  EACH_STRUCT(const struct ini_section, section, sections) {
    if (!read_section(project, section, g_intern_string(folder), error)) {
      return NULL;
    }
  }
  return g_steal_pointer(&project);
}

void project_free(struct project *project) {
  g_array_unref(project->kernels);
  g_array_unref(project->known_failures);
  g_free(project);
}

const char *project_path(const char *backend) {
  g_autofree char *lower = g_ascii_strdown(backend, -1);
  const char *ending = g_strrstr(lower, ".ini");
  const size_t length = ending ? (size_t)(ending - lower) + strlen(".ini") : 0;
  if (!ending || (backend[length] && backend[length] != ':') || strchr(ending, '/')) {
    return NULL;
  }
  g_autofree char *path = g_strndup(backend, length);
  return g_intern_string(path);
}

static struct project *project_read(const char *path, GError **error) {
  g_autoptr(GBytes) contents = read_file(path, error);
  if (contents && g_bytes_get_size(contents) > MOST_FILE_BYTES) {
    fail(error, ERROR_BAD_INPUT, "it is larger than 1 MiB");
    return NULL;
  }
  g_autofree char *text = contents ? text_decode(contents, error) : NULL;
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *folder = path_resolved(parent);
  return text ? project_parse(text, folder, error) : NULL;
}

const struct project *project_open(const char *path, GError **error) {
  static GHashTable *opened;
  opened = opened ? opened : g_hash_table_new(g_str_hash, g_str_equal);
  struct project *project = g_hash_table_lookup(opened, path);
  project = project ? project : project_read(path, error);
  if (project) {
    g_hash_table_insert(opened, (void *)g_intern_string(path), project);
  } else {
    g_prefix_error(error, "%s: ", path);
  }
  return project;
}

#include "harness/sources/declarations.h"

#include "harness/io/files.h"

declaration *declaration_new(const char *name, const char *type) {
  return g_memdup2(&(declaration){.name = g_strdup(name),
                                  .type = g_strdup(type),
                                  .parameters = g_ptr_array_new_null_terminated(1, g_free, TRUE)},
                   sizeof(declaration));
}

void declaration_free(declaration *function) {
  g_free(function->name);
  g_free(function->type);
  g_ptr_array_unref(function->parameters);
  g_free(function);
}

GPtrArray *declarations_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)declaration_free);
}

// A node is a line, two columns further in than its parent:
//   |-FunctionDecl 0x5583 <exp.c:4:1, line:9:1> line:4:7 used my_exp 'float (float)' static
// A location names its file only if the one before it was in another. With a filter, each tree
// comes under a heading, "Dumping SCOPES::NAME:".
typedef struct {
  const char *file;
  char *runtime;
  GRegex *location, *system_path, *named, *scope_name;
  GPtrArray *found;

  char *heading;
  bool is_in_system, is_in_header;
  GPtrArray *scopes;     // by depth: what comes before the names of a node's children, or NULL
  size_t template_depth; // 1 more than that of the template that the line is in, or 0
  declaration *open;     // whose children come next
  size_t open_depth;
} parser;

static bool is_kind(const char *node, const char *kind) {
  return g_str_has_prefix(node, kind) && node[strlen(kind)] == ' ';
}

static void follow_file(parser *p, const char *node) {
  g_autoptr(GMatchInfo) match = NULL;
  if (!strchr(node, '/') && !strstr(node, "<scratch")) {
    return;
  }
  for (g_regex_match(p->location, node, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *path = g_match_info_fetch(match, 1);
    p->is_in_header = *path != '<' && !g_str_has_suffix(p->file, path);
    p->is_in_system = p->is_in_header && (g_regex_match(p->system_path, path, 0, NULL) ||
                                          g_str_has_prefix(path, p->runtime));
  }
}

static char *group_of(const GRegex *regex, const char *node, int group) {
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, node, 0, &match) ? g_match_info_fetch(match, group) : NULL;
}

gboolean declaration_has_name(const void *function, const void *name) {
  return strcmp(((const declaration *)function)->name, name) == 0;
}

// A definition replaces a declaration, and a second one is an overload.
static void close_function(parser *p) {
  declaration *next = g_steal_pointer(&p->open);
  guint index = 0;
  if (next &&
      !g_ptr_array_find_with_equal_func(p->found, next->name, declaration_has_name, &index)) {
    g_ptr_array_add(p->found, next);
  } else if (next) {
    declaration *kept = p->found->pdata[index];
    kept->is_overloaded |= next->is_overloaded || (kept->is_defined && next->is_defined &&
                                                   kept->is_variable == next->is_variable);
    if (!next->is_variable && (kept->is_variable || (next->is_defined && !kept->is_defined))) {
      next->is_overloaded |= kept->is_overloaded;
      p->found->pdata[index] = next;
      next = kept;
    }
    declaration_free(next);
  }
}

// What the node's own name follows, or NULL if it is within a function.
static const char *scope_at(const parser *p, size_t depth) {
  if (!depth) {
    return p->heading ? p->heading : "";
  }
  return depth <= p->scopes->len ? p->scopes->pdata[depth - 1] : NULL;
}

static char *scope_within(const parser *p, const char *node, const char *outer) {
  if (is_kind(node, "NamespaceDecl") || is_kind(node, "CXXRecordDecl")) {
    g_autofree char *name = group_of(p->scope_name, node, 1);
    return g_strconcat(outer, name, "::", NULL);
  }
  return is_kind(node, "TranslationUnitDecl") || is_kind(node, "LinkageSpecDecl") ||
                 is_kind(node, "FunctionTemplateDecl") || is_kind(node, "ClassTemplateDecl")
             ? g_strdup(outer)
             : NULL;
}

static void open_function(parser *p, const char *node, const char *scope, size_t depth) {
  const bool is_method = is_kind(node, "CXXMethodDecl");
  const bool is_variable = is_kind(node, "VarDecl");
  if (p->is_in_system || !(is_method || is_variable || is_kind(node, "FunctionDecl"))) {
    return;
  }
  g_autofree char *own = group_of(p->named, node, 1);
  g_autofree char *type = group_of(p->named, node, 2);
  if (own && *own) {
    g_autofree char *name = g_strconcat(scope, own, NULL);
    p->open = declaration_new(name, type);
    p->open->is_overloaded = p->template_depth;
    p->open->is_method = is_method;
    const char *specifiers = strrchr(node, '\'');
    p->open->is_helper = p->is_in_header && strstr(specifiers, " inline");
    p->open->is_only_inline = strstr(specifiers, " inline") && !strstr(specifiers, " static");
    p->open->is_defined = p->open->is_variable = is_variable;
    p->open_depth = depth;
  }
}

static void read_child(const parser *p, const char *node) {
  if (is_kind(node, "ParmVarDecl")) {
    g_autofree char *spelt = group_of(p->named, node, 2);
    g_autofree char *behind = group_of(p->named, node, 3);
    g_ptr_array_add(p->open->parameters,
                    g_strdup(behind && *behind ? behind : (spelt ? spelt : "")));
  }
  p->open->is_defined |= is_kind(node, "CompoundStmt") || is_kind(node, "CXXTryStmt") ||
                         is_kind(node, "AliasAttr") || is_kind(node, "IFuncAttr");
}

static void read_heading(parser *p, const char *line) {
  g_autoptr(GString) scopes = g_string_new(line + strlen("Dumping "));
  g_string_replace(scopes, "(anonymous namespace)::", "", 0);
  const char *last = g_strrstr(scopes->str, "::");
  g_free(p->heading);
  p->heading = g_strndup(scopes->str, last ? last + 2 - scopes->str : 0);
  p->is_in_system = p->is_in_header = false;
}

static void read_line(parser *p, const char *line) {
  if (g_str_has_prefix(line, "Dumping ")) {
    read_heading(p, line);
    return;
  }
  const char *node = line + strspn(line, "|`- ");
  const size_t depth = (size_t)(node - line) / 2;
  follow_file(p, node);
  if (p->open && depth > p->open_depth) {
    if (depth == p->open_depth + 1) {
      read_child(p, node);
    }
    return;
  }
  close_function(p);
  p->template_depth = depth < p->template_depth ? 0 : p->template_depth;
  g_autofree char *scope = g_strdup(scope_at(p, depth));
  if (scope) {
    g_ptr_array_set_size(p->scopes, (int)depth);
    g_ptr_array_add(p->scopes, scope_within(p, node, scope));
    p->template_depth = is_kind(node, "FunctionTemplateDecl") ? depth + 1 : p->template_depth;
    open_function(p, node, scope, depth);
  }
}

static GRegex *regex_of(const char *expression) {
  return g_regex_new(expression, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

GPtrArray *declarations_parse(const char *dump, const char *file) {
  g_autoptr(GRegex) location =
      regex_of("(?:<|, |> )(?!line:|col:)(<scratch space>|[^<>,]+):\\d+:\\d+(?=[ ,>])");
  g_autoptr(GRegex) system_path = regex_of("^/usr/(.*/)?include/");
  g_autoptr(GRegex) named = regex_of("> .*?:\\d+ (?:\\w+ )*?(?:([\\w$]+) )?'(.*?)'(?::'(.*?)')?");
  g_autoptr(GRegex) scope_name = regex_of(
      "> .*:\\d+ (?:(?:referenced|implicit|used|struct|class|union) )*(?!inline\\b)(\\w+)");
  g_autofree char *runtime = own_file("runtime", NULL);
  g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func(g_free);
  parser p = {.file = file,
              .runtime = runtime,
              .location = location,
              .system_path = system_path,
              .named = named,
              .scope_name = scope_name,
              .found = declarations_new(),
              .scopes = scopes};
  g_autoptr(GString) line = g_string_new(NULL);
  for (const char *at = dump; *at; at += line->len + (at[line->len] != 0)) {
    g_string_append_len(g_string_truncate(line, 0), at, strchrnul(at, '\n') - at);
    read_line(&p, line->str);
  }
  close_function(&p);
  g_free(p.heading);
  return p.found;
}

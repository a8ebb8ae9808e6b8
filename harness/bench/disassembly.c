#include "harness/bench/disassembly.h"

#include <gio/gio.h>

#include "harness/errors.h"
#include "reports/lists.h"

static char *bytes_text(const machine_instruction *code, const char *before, const char *after) {
  GString *text = g_string_new(before);
  for (size_t i = 0; i < code->size; i++) {
    g_string_append_printf(text, "%s0x%02x", i ? ", " : "", code->bytes[i]);
  }
  return g_string_free(g_string_append(text, after), FALSE);
}

// Brackets keep an unknown instruction from spoiling the next. Its status is 1 if there is one.
static gboolean run_disassembler(const architecture *arch, const GPtrArray *instructions,
                                 char **output, char **complaints, GError **error) {
  g_autoptr(GString) input = g_string_new(NULL);
  EACH_POINTER(const profiled_instruction, each, instructions) {
    g_autofree char *line = bytes_text(&each->code, "[", "]\n");
    g_string_append(input, line);
  }
  g_autofree char *command =
      g_strdup_printf(DISASSEMBLER " --disassemble -triple=%s %s", arch->triple, arch->mc_flags);
  g_auto(GStrv) words = g_strsplit(command, " ", -1);
  g_autoptr(GSubprocess) child =
      g_subprocess_newv((const char *const *)words,
                        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                            G_SUBPROCESS_FLAGS_STDERR_PIPE,
                        error);
  return child && g_subprocess_communicate_utf8(child, input->str, NULL, output, complaints, error);
}

// One for each instruction, without comments. A packet's lines are joined: "{ a; b } :endloop0".
static GPtrArray *statements_of(const char *output) {
  GPtrArray *statements = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
  g_autoptr(GString) statement = g_string_new(NULL);
  for (GStrv each = lines; *each; each++) {
    char *comment = strstr(*each, "//");
    *(comment ? comment : strchr(*each, '\0')) = '\0';
    const char *line = g_strstrip(g_strdelimit(*each, "\t", ' '));
    if (!*line || *line == '.') {
      continue;
    }
    append_piece(statement, statement->len == 1 || *line == '}' ? " " : "; ", line);
    if (*statement->str != '{' || *line == '}') {
      g_ptr_array_add(statements, g_strdup(statement->str));
      g_string_truncate(statement, 0);
    }
  }
  return statements;
}

static bool is_invalid(const char *complaints, guint index) {
  g_autofree char *warning = g_strdup_printf("<stdin>:%u:2: warning: invalid", index + 1);
  return strstr(complaints, warning);
}

GStrv disassemble(const architecture *arch, const GPtrArray *instructions, GError **error) {
  g_autofree char *output = NULL;
  g_autofree char *complaints = NULL;
  bool has_text = run_disassembler(arch, instructions, &output, &complaints, error);
  g_autoptr(GPtrArray) statements = statements_of(has_text ? output : "");
  guint valid = 0;
  for (guint i = 0; i < instructions->len && has_text; i++) {
    valid += !is_invalid(complaints, i);
  }
  if (has_text && valid != statements->len) {
    has_text = fail(error, ERROR_UNAVAILABLE, "it gave %s for %u",
                    count_text(statements->len, "instruction"), valid);
  }
  GStrv lines = g_new0(char *, instructions->len + 1);
  guint next = 0;
  EACH_POINTER(const profiled_instruction, each, instructions) {
    lines[each_index] = has_text && !is_invalid(complaints, each_index)
                            ? g_strdup(statements->pdata[next++])
                            : bytes_text(&each->code, ".byte ", "");
  }
  return lines;
}

#include <stdio.h>

#include "harness/commands/commands.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "reports/formats/wrapping.h"

static const char SOURCE[] =
    "// A backend for ulpbench. Add a row to the table for each kernel.\n"
    "#include <math.h>\n"
    "#include <ulpbench/backend.h>\n"
    "\n"
    "// Without ULPB_STRIDED in its claim, a kernel gets dense tensors.\n"
    "static void my_exp(const ulpb_call *call) {\n"
    "  const float *x = call->inputs[0]->data;\n"
    "  float *y = call->outputs[0]->data;\n"
    "  size_t count = 1;\n"
    "  for (uint32_t i = 0; i < call->inputs[0]->rank; i++) count *= call->inputs[0]->shape[i];\n"
    "  for (size_t i = 0; i < count; i++) y[i] = expf(x[i]);\n"
    "}\n"
    "\n"
    "static const ulpb_claim one_ulp = {.size = sizeof one_ulp, .flags = ULPB_IN_PLACE, .max_ulp = "
    "1};\n"
    "\n"
    "static const ulpb_kernel rows[] = {\n"
    "    {.op = \"exp\", .types = \"f32\", .variant = \"default\", .claim = &one_ulp, .run = "
    "my_exp},\n"
    "};\n"
    "\n"
    "ULPB_EXPORT(rows);\n";

static int new_backend(const struct options *options) {
  if (count_of(options->operands) != 1 || !*options->operands[0]) {
    die("new takes one name; see ulpbench new --help");
  }
  const char *name = options->operands[0];
  g_autofree char *stem = g_strconcat(name[0] == '/' ? "" : "./", name, NULL);
  stem[strlen(stem) - (g_str_has_suffix(stem, ".c") ? 2 : 0)] = '\0';
  g_autofree char *source = g_strconcat(stem, ".c", NULL);
  g_autofree char *object = g_strconcat(stem, ".so", NULL);
  if (g_file_test(source, G_FILE_TEST_EXISTS)) {
    die("%s exists already", source);
  }
  GError *error = NULL;
  if (!can_write(source, &error) || !write_text(source, SOURCE, &error)) {
    die("%s", error->message);
  }
  g_autofree char *include = own_file("include", NULL);
  g_autofree char *program = shell_word(g_get_application_name());
  g_autofree char *include_word = shell_word(include);
  g_autofree char *source_word = shell_word(source);
  g_autofree char *object_word = shell_word(object);
  g_autofree char *done = g_strdup_printf("Wrote %s. Build and verify it:", source);
  g_autofree char *build = g_strdup_printf("  cc -O2 -shared -fPIC -I%s %s -o %s -lm", include_word,
                                           source_word, object_word);
  g_autofree char *verify = g_strdup_printf("  %s verify --backend %s", program, object_word);
  print_wrapped(stdout, 0, 0, done);
  print_command(stdout, 0, build);
  print_command(stdout, 0, verify);
  return STATUS_PASSED;
}

const command NEW_COMMAND = {
    .name = "new",
    .operands = "NAME",
    .summary = "Write NAME.c, a small backend to start from.",
    .examples = "  ulpbench new mine\n",
    .run = new_backend,
};

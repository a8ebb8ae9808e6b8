#include <stdio.h>

#include "harness/batches/batch_plan.h"
#include "harness/batches/batch_writer.h"
#include "harness/batches/saved_outputs.h"
#include "harness/claims/claims.h"
#include "harness/commands/batches.h"
#include "harness/commands/commands.h"
#include "harness/commands/selecting.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/tensors/tensor_path.h"
#include "harness/tensors/tensor_writer.h"
#include "reports/formats/wrapping.h"

enum { MOST_BYTES = 64 << 20, MOST_QUICK_BYTES = 4 << 20 };

static type_pair types_for(const struct options *options, const operation *op) {
  type_pair types = {type_named("f32"), type_named(gives_mask(op) ? "u8" : "f32")};
  if (options->types) {
    type_pair_parse(options->types[0], &types);
  }
  if (!op->takes(types)) {
    die("%s does not take %s to %s; give --types", op->name, types.input->name, types.output->name);
  }
  return types;
}

static bool may_broadcast(const struct options *options) {
  const ulpb_claim usual = {.max_ulp = ULPB_NO_BOUND, .flags = ULPB_STRIDED};
  ulpb_claim claim = usual;
  GError *error = NULL;
  claim_amend(options->claims, CALLED_BY_TABLE, &claim, &error);
  die_on(error);
  const bool broadcasts = claim.flags & ULPB_STRIDED;
  claim.flags |= ULPB_STRIDED;
  g_auto(GStrv) others = claim_words(&usual, &claim);
  if (*others) {
    tell("the inputs are the same under any claim but strided=off; give %s to judge", *others);
  }
  return broadcasts;
}

static int axis_for(const struct options *options, const operation *op) {
  const int axis = options->axis == NO_AXIS || !op->along_axis ? -1 : options->axis;
  if (op->last_axis_only && axis != -1 && !brings_problems(options)) {
    die("%s works on the last axis only, which is -1", op->name);
  }
  return axis;
}

// A batch has one axis and one set of parameters, which shapes may bring with them.
static void adopt_shapes(const GArray *shaped, manifest *made) {
  const struct problem *first = &g_array_index(shaped, struct problem, 0);
  const bool is_last = first->axis == shape_last_axis(&first->extents);
  made->axis = made->axis == -1 && !is_last ? (int)first->axis : made->axis;
  made->params = g_intern_string(first->params);
  EACH_STRUCT(const struct problem, each, shaped) {
    const int rank = (int)MAX(each->extents.rank, 1);
    if (made->axis >= rank || (size_t)((made->axis + rank) % rank) != each->axis) {
      die("a batch has one axis, but the shapes have several; give --axis");
    }
    if (g_strcmp0(each->params, first->params) != 0) {
      die("every shape of a batch must give the same inputs");
    }
  }
}

static GArray *plan_for(const struct options *options, const operation *op, batch_scope scope,
                        manifest *made) {
  struct options asked = *options;
  g_auto(GStrv) usual = op->usual_params ? g_strsplit(op->usual_params, ",", -1) : NULL;
  asked.params = options->params ? options->params : usual;
  asked.axis = brings_problems(options) ? options->axis : NO_AXIS;
  g_autoptr(owned_assignments) assignments = read_inputs(&asked, false);
  assignments_offer(assignments, op, made->types, NULL, false);
  GError *error = NULL;
  assignments_finish(assignments, &error);
  die_on(error);
  struct assignment *only = assignments->all->pdata[0];
  made->params = only->base.params = g_intern_string(only->base.params);
  if (!only->problems->len) {
    return batch_plan(&only->base, scope);
  }
  adopt_shapes(only->problems, made);
  EACH_STRUCT(struct problem, each, only->problems) { each->params = made->params; }
  size_t left_out = 0;
  GArray *problems = batch_plan_for_shapes(only->problems, scope, &left_out, &error);
  die_on(error);
  if (left_out) {
    tell("%zu of %zu calls %s not fit in %zu MiB, so some kinds of input are left out; a shape "
         "with fewer rows gets more",
         left_out, left_out + problems->len, left_out == 1 ? "does" : "do", scope.most_bytes >> 20);
  }
  return problems;
}

static void append_names(GString *text, const char *lead, const operand_names *operands) {
  for (size_t i = 0; i < operands->count; i++) {
    g_autofree char *name = batch_tensor_name("NAME", operands->name[i], operands->count);
    const char *separator = i + 1 < operands->count ? ", " : " and ";
    g_string_append_printf(text, "%s%s", i ? separator : lead, name);
  }
}

// All that the user must know to compute the outputs.
static void print_summary(const char *path, const operation *op, const manifest *made) {
  g_autofree char *types = type_pair_text(made->types);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s holds %s of %s in %s", path, count_text(made->calls, "call"), op->name,
                  types);
  if (op->along_axis) {
    g_string_append_printf(text, ", on axis %d", made->axis);
  }
  append_piece(text, ", with ", made->params ? made->params : "");
  print_wrapped(stdout, 0, 2, g_string_append_c(text, '.')->str);

  parameters params;
  g_free(operation_parse_params(op, made->params, made->types, &params));
  operand_names inputs = input_names(op, made->params, made->types);
  inputs.count = op->input_count + params.input_count;
  const operand_names outputs = output_names(op);
  if (inputs.count == 1 && outputs.count == 1) {
    g_string_assign(text, "Save each tensor's result under the same name");
  } else {
    append_names(g_string_truncate(text, 0), "For each NAME, read ", &inputs);
    append_names(text, "; save the result as ", &outputs);
  }
  print_wrapped(stdout, 0, 2, g_string_append(text, " in another file, and judge that.")->str);
  if (stored_type(format_of_name(path), made->types.input) != made->types.input) {
    printf("NumPy lacks %s, so the file holds those values as f32.\n", made->types.input->name);
  }
}

static int inputs(const struct options *options) {
  if (count_of(options->ops) != 1 || count_of(options->types) > 1 || !options->outputs) {
    die("inputs needs one --op and --output, and takes one --types; see ulpbench inputs --help");
  }
  const char *path = batch_output_path(options);
  GError *error = NULL;
  const selection wanted = catalog_settings_of(options, 0).wanted;
  selection_validate(&wanted, &error);
  die_on(error);
  const operation *op = operation_named(options->ops[0]);
  manifest made = {.op = op->name,
                   .types = types_for(options, op),
                   .axis = axis_for(options, op),
                   .seed = options->seed};
  const batch_scope scope = {.most_bytes = options->quick ? MOST_QUICK_BYTES : MOST_BYTES,
                             .format = format_of_name(path),
                             .axis = made.axis,
                             .broadcasts = may_broadcast(options)};
  g_autoptr(GArray) problems = plan_for(options, op, scope, &made);
  made.calls = problems->len;
  g_autoptr(tensor_archive) archive = archive_new(scope.format);
  g_autofree char *metadata = manifest_text(&made);
  archive_set_metadata(archive, metadata);
  batch_put_inputs(archive, scope.format, problems);
  archive_write(archive, path, &error);
  die_on(error);
  print_summary(path, op, &made);
  return STATUS_PASSED;
}

const command INPUTS_COMMAND = {
    .name = "inputs",
    .summary = "Write an operation's hard inputs to one file, for a kernel that runs elsewhere.",
    .examples = "  ulpbench inputs --op softmax --types f32 --output x.npz\n"
                "  ulpbench inputs --op layer_norm --types bf16 --param epsilon=1e-6 --output "
                "x.safetensors\n"
                "  ulpbench inputs --op softmax --shape 8x21x64x64 --axis 1 --output x.npz\n",
    .takes = TAKES_OPERATION | TAKES_GENERATOR | TAKES_BATCH | TAKES_OUTPUT,
    .run = inputs,
};

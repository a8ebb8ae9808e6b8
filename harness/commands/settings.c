#include "harness/commands/settings.h"

#include "harness/errors.h"

static layout layout_or_die(const char *name) {
  const layout kind = layout_named(name);
  if (kind == LAYOUT_COUNT) {
    die("unknown layout '%s'; see ulpbench bench --help", name);
  }
  return kind;
}

static struct placement placement_asked(const struct options *options) {
  const char *names = options->layout ? options->layout : LAYOUT_NAMES[LAYOUT_DENSE];
  g_autofree char *input = g_strndup(names, strcspn(names, ":"));
  const char *colon = strchr(names, ':');
  return (struct placement){.input = layout_or_die(input),
                            .output = layout_or_die(colon ? colon + 1 : input),
                            .offset = (size_t)options->offset,
                            .threads = (size_t)options->threads};
}

problem_settings problem_settings_of(const struct options *options) {
  if ((options->inputs || options->values) && (options->shapes || options->shape_lists)) {
    die("--shape is for generated inputs, so it cannot go with --input or --values");
  }
  if (options->inputs && options->values) {
    die("give the tensors by --input or by --values, so that their order is clear");
  }
  if (options->axis != NO_AXIS && !brings_problems(options)) {
    die("--axis needs --shape or --input");
  }
  return (problem_settings){.inputs = options->inputs,
                            .values = options->values,
                            .shapes = options->shapes,
                            .shape_lists = options->shape_lists,
                            .params = options->params,
                            .has_axis = options->axis != NO_AXIS,
                            .axis = options->axis,
                            .placement = placement_asked(options),
                            .seed = (uint64_t)options->seed,
                            .names_ops = options->ops,
                            .names_types = options->types,
                            .names_backends = options->backends};
}

catalog_settings catalog_settings_of(const struct options *options, catalog_flags flags) {
  const selection wanted = {.ops = options->ops,
                            .types = options->types,
                            .variants = options->variants,
                            .params = options->params,
                            .exhaustive = options->exhaustive};
  return (catalog_settings){.wanted = wanted,
                            .given = {.wanted = wanted,
                                      .signature = options->signature,
                                      .overread = options->overread,
                                      .call = options->call,
                                      .isas = options->isas,
                                      .cflags = options->cflags,
                                      .claims = options->claims,
                                      .reference = options->reference},
                            .flags = flags,
                            .launcher = options->launcher,
                            .emulate = options->emulate,
                            .timeout = options->timeout};
}

trial_settings trial_settings_of(const struct options *options) {
  return (trial_settings){
      .max_ulp = options->max_ulp, .timeout = options->timeout, .jobs = options->jobs};
}

verify_settings verify_settings_of(const struct options *options) {
  return (verify_settings){.trials = trial_settings_of(options),
                           .shard_index = options->shard_index,
                           .shard_count = options->shard_count,
                           .exhaustive = options->exhaustive,
                           .thorough = options->thorough,
                           .quick = options->quick || options->sample,
                           .sample = (size_t)options->sample,
                           .sweeps_emulated = options->backends};
}

bench_settings bench_settings_of(const struct options *options, const char *usual_suite) {
  GError *error = NULL;
  const suite *chosen = suite_named(options->suite ? options->suite : usual_suite, &error);
  die_on(error);
  return (bench_settings){.trials = trial_settings_of(options),
                          .suite = chosen,
                          .shard_index = options->shard_index,
                          .shard_count = options->shard_count};
}

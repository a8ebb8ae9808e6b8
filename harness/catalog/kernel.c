#include "harness/catalog/kernel.h"

struct result *kernel_new_result(const struct kernel *kernel, enum kind kind) {
  struct result *result = result_new(kind);
  result->backend = intern(kernel->backend);
  result->peer = kernel->is_peer;
  result->assumed = intern(kernel->assumed);
  result->execution = site_is_emulated(kernel->site) ? EXECUTION_EMULATED : EXECUTION_NATIVE;
  result->target = intern(kernel->site->target->name);
  result->vector_bits = kernel->vectors.bits;
  result->agnostic_lanes = AGNOSTIC_LANES_NAMES[kernel->vectors.agnostic_lanes];
  result->compiler = intern(kernel->site->compiler);
  if (kernel->site->build) {
    result->build = intern_format("%016" G_GINT64_MODIFIER "x", kernel->site->build);
  }
  const wire_row *row = kernel->row;
  if (row) {
    g_autofree char *types =
        kernel->types.input && kernel->types.output ? type_pair_text(kernel->types) : NULL;
    result->op = intern(row->op);
    result->types = intern(types ? types : row->types);
    result->variant = intern(row->variant);
    result->features = intern(row->features);
    result->claim = row->claims ? claim_of(&row->claim) : result->claim;
  }
  return result;
}

#include "reference/bounds.h"

#include <math.h>

#include "reference/ulp.h"
#include "reference/vectorised.h"

static void fill(double *ulps, size_t count, double bound) {
  for (size_t i = 0; i < count; i++) {
    ulps[i] = bound;
  }
}

// A NaN result gets a NaN bound, yet must still be judged.
VECTORISED static void make_finite(double *ulps, size_t count, double base) {
  for (size_t i = 0; i < count; i++) {
    ulps[i] = isnan(ulps[i]) ? base : MIN(ulps[i], G_MAXDOUBLE / 4);
  }
}

// Where the filter leaves no doubt that the error is within the limit. The judge settles the rest.
VECTORISED static void allow_absolute(element_type type, double limit, const double *got,
                                      const double *estimates, double *ulps, size_t count) {
  const double doubt = filter_doubt(&type);
  for (size_t i = 0; i < count; i++) {
    const double spacing = type_spacing(&type, estimates[i]);
    const bool within = (fabs(got[i] - estimates[i]) + doubt * spacing <= limit) & (ulps[i] >= 0);
    ulps[i] = within ? MAX(ulps[i], MIN(limit / spacing, G_MAXDOUBLE / 4)) : ulps[i];
  }
}

// Returns whether any bound differs from the base.
static bool bound_line(const dataset *data, const line *in, const line_bounds *bounds,
                       size_t count) {
  const operation *op = data->op;
  const ulpb_claim *claim = bounds->claim;
  const double base = base_bound(data, claim);
  fill(bounds->amplifications, bounds->amplifications ? count : 0, 1);
  if ((op->along_axis && !claim_covers(claim, data, in, 0)) ||
      (bounds->lenient && op->open_question && op->open_question(in))) {
    fill(bounds->ulps, count, -1);
    return true;
  }
  fill(bounds->ulps, count, base);
  bool changed = op->allow && op->allow(in, bounds);
  if (changed) {
    make_finite(bounds->ulps, count, base);
  }
  if (claim->max_absolute > 0) {
    allow_absolute(*dataset_output_type(data, bounds->output), claim->max_absolute, in->got,
                   bounds->estimates[bounds->output], bounds->ulps, count);
  }
  for (size_t i = 0; claim_leaves_inputs_out(claim) && !op->along_axis && i < count; i++) {
    if (!claim_covers(claim, data, in, i)) {
      bounds->ulps[i] = -1;
      changed = true;
    }
  }
  return changed || claim->max_absolute > 0;
}

bool bounds_may_vary(const dataset *data, const line_bounds *bounds) {
  const operation *op = data->op;
  const bool is_flat =
      !is_textbook(bounds->claim) && op->flat_without_params && !data->params.count;
  return (op->allow && !is_flat) || (bounds->lenient && op->open_question) ||
         claim_leaves_inputs_out(bounds->claim) || bounds->claim->max_absolute > 0;
}

bool element_bounds(dataset *data, line_bounds bounds, size_t first, size_t count,
                    const double *got) {
  const bool per_line = data->op->outputs[bounds.output].extent == EXTENT_PER_LINE;
  bool changed = false;
  for (size_t done = 0; done < count;) {
    const size_t start = dataset_line_start(data, bounds.output, first + done);
    line in = dataset_line(data, start);
    in.got = got + done;
    const size_t length = per_line ? 1 : in.length;
    dataset_line_estimates(data, start, bounds.estimates);
    changed |= bound_line(data, &in, &bounds, length);
    bounds.ulps += length;
    bounds.amplifications = bounds.amplifications ? bounds.amplifications + length : NULL;
    done += length;
  }
  return changed;
}

#include "reference/operation.h"

#include <glib.h>

const operation *const OPERATIONS[] = {&EXP, &SOFTMAX, &LOG_SOFTMAX, &RMAX, &RADDSTOREEXPMINUSMAX,
                                       NULL};

const operation *operation_named(const char *name) {
  const operation *const *op = OPERATIONS;
  while (*op && g_ascii_strcasecmp((*op)->name, name) != 0) {
    op++;
  }
  return *op;
}

#include "harness/attempts/conduct.h"

#include <signal.h>

#include "harness/attempts/regions.h"
#include "harness/errors.h"

static gboolean explain_broken_promise(const architecture *arch, uint64_t clobbered,
                                       GError **error) {
  static const struct {
    const char *name, *deed;
    error_code code;
  } PROMISES[] = {
      {"sp", "did not restore the stack pointer", FAULT_REGISTERS},
      {"stack", "wrote to its caller's part of the stack", FAULT_OUT_OF_BOUNDS},
      {"df", "returned with the direction flag set", FAULT_REGISTERS},
      {"x87", "returned with a value on the x87 stack, or in MMX state without emms",
       FAULT_REGISTERS},
      {"vstart", "returned with vstart set", FAULT_REGISTERS},
      {"task", "left the floating-point mode changed in a task", FAULT_FLOAT_MODE},
  };
  const wire_promise promise = {.bits = clobbered};
  g_autofree char *name = g_strndup(promise.name, sizeof promise.name);
  for (size_t i = 0; i < G_N_ELEMENTS(PROMISES); i++) {
    if (strcmp(name, PROMISES[i].name) == 0) {
      return fail(error, PROMISES[i].code, "%s", PROMISES[i].deed);
    }
  }
  const char *advice = *name == 'v' ? arch->vector_advice : NULL;
  return fail(error, FAULT_REGISTERS, "did not restore the callee-saved register %s%s%s",
              g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '?'), advice ? "; " : "",
              advice ? advice : "");
}

static gboolean exchange(stage *s, wire_request *request, wire_reply *reply, GError **error) {
  if (!session_exchange(s->session, request, reply, error)) {
    return FALSE;
  }
  if (reply->changed_mode) {
    return fail(error, FAULT_FLOAT_MODE, "left the floating-point mode changed");
  }
  if (reply->clobbered) {
    return explain_broken_promise(s->session->target->arch, reply->clobbered, error);
  }
  if (reply->status != WIRE_FAULT) {
    return reply->status == WIRE_DONE || fail(error, ERROR_REFUSED, "refused: %s", reply->text);
  }
  const size_t slot = (size_t)reply->fault_slot;
  if (reply->value == SIGSEGV && slot < WIRE_SLOTS && s->regions[slot].name) {
    return regions_explain_guard_fault(s, slot, reply->fault_offset, error);
  }
  return fail(error, FAULT_CRASH, "crashed (%s)", g_strsignal((int)(reply->value & 127)));
}

gboolean checked_exchange(stage *s, wire_request *request, wire_reply *reply, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (exchange(s, request, reply, &cause)) {
    return TRUE;
  }
  const char *signature = s->kernel->assumed_signature;
  if (signature && is_fault(cause) && cause->code <= FAULT_OUT_OF_BOUNDS) {
    return fail(error, cause->code, "%s; the signature %s was assumed from its name",
                cause->message, signature);
  }
  return fail(error, cause->code, "%s", cause->message);
}

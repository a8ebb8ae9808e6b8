#include "harness/references/signature.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIAL_SECONDS = 20 };

// A trial's exit status. Any other, or a signal, counts as a crash.
enum { CRASHES = 100, SETS_NOTHING, CHANGES_INPUT, DEPENDS_ON_ROUNDING, WORKS };

// With MPFR_RNDN, which is 0, in place of the second input, a function of two reads through NULL.
static void call(const mpfr_function *function, mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b,
                 mpfr_rnd_t rounding) {
  if (function->of_two) {
    function->of_two(y, a, b, rounding);
  } else {
    ((int (*)(mpfr_ptr, mpfr_srcptr, uintptr_t, uintptr_t))(void *)function->of_one)(y, a, rounding,
                                                                                     0);
  }
}

static int try_at(const mpfr_function *function, double first) {
  const double second = 1.25;
  const double unset = 0x1.23456789abcdep77;
  MPFR_DECL_INIT(a, EXACT_BITS);
  MPFR_DECL_INIT(b, EXACT_BITS);
  MPFR_DECL_INIT(y, EXACT_BITS);
  mpfr_set_d(a, first, MPFR_RNDN);
  mpfr_set_d(b, second, MPFR_RNDN);
  double results[2];
  for (int i = 0; i < 2; i++) {
    mpfr_set_d(y, unset, MPFR_RNDN);
    call(function, y, a, b, i ? MPFR_RNDZ : MPFR_RNDN);
    if (mpfr_get_prec(a) != EXACT_BITS || mpfr_get_d(a, MPFR_RNDN) != first ||
        mpfr_get_d(b, MPFR_RNDN) != second) {
      return CHANGES_INPUT;
    }
    results[i] = mpfr_get_d(y, MPFR_RNDN);
  }
  if (results[0] == unset) {
    return SETS_NOTHING;
  }
  return fabs(results[0] - results[1]) > 0x1p-40 * (1 + fabs(results[0])) ? DEPENDS_ON_ROUNDING
                                                                          : WORKS;
}

static void leave(int signal_number) {
  (void)signal_number;
  _exit(CRASHES);
}

static int try_apart(const mpfr_function *function) {
  const pid_t child = fork();
  if (child == 0) {
    static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};
    static const double INPUTS[] = {0.75, -0.375, 2.625, -7.75};
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
      (void)signal(SIGNALS[i], leave);
    }
    alarm(TRIAL_SECONDS);
    int status = WORKS;
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS) && status == WORKS; i++) {
      status = try_at(function, INPUTS[i]);
    }
    _exit(status);
  }
  int status = 0;
  const bool exited =
      child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status);
  return exited && WEXITSTATUS(status) > CRASHES && WEXITSTATUS(status) <= WORKS
             ? WEXITSTATUS(status)
             : CRASHES;
}

const char *find_signature(void *address, mpfr_function *function) {
  static const char *const DEFECTS[] = {
      [0] = "it crashes or does not return",
      [SETS_NOTHING - CRASHES] = "it does not set its result",
      [CHANGES_INPUT - CRASHES] = "it changes an input",
      [DEPENDS_ON_ROUNDING - CRASHES] = "its value depends on the rounding mode",
      [WORKS - CRASHES] = NULL,
  };
  *function = (mpfr_function){.of_one = address};
  int status = try_apart(function);
  if (status == CRASHES) {
    *function = (mpfr_function){.of_two = address};
    status = try_apart(function);
  }
  return DEFECTS[status - CRASHES];
}

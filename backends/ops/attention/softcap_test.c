#include "backends/ops/attention/softcap.h"

#include <float.h>
#include <glib.h>
#include <math.h>

static double error_in_ulp(float scale, float cap, float x) {
  const softcap c = softcap_of(scale, cap);
  float got[V_MAX_LANES];
  cap_row(c, row_strip(&x, got, 1));
  const double exact = cap * tanh((double)scale * x / cap);
  return fabs((double)got[0] * c.gain - exact) / ldexp(1, ilogb(fmax(fabs(exact), FLT_MIN)) - 23);
}

static float any_size(void) { return (float)exp2(g_test_rand_double_range(-126, 127.99)); }

// The worst arguments lie on either side of the change of formula.
static void is_within_four_ulp(void) {
  double worst = 0;
  for (int i = 0; i < (g_test_thorough() ? 1 << 25 : 1 << 20); i++) {
    const float cap = i % 4 ? any_size() : (float)g_test_rand_double_range(0x1p126, FLT_MAX);
    const float scale = any_size();
    const double t = i % 3 ? g_test_rand_double_range(-2, 2) : any_size();
    const double error = error_in_ulp(scale, cap, (float)(t * cap / scale));
    g_assert_cmpfloat(error, <, 4);
    worst = fmax(worst, error);
  }
  g_test_message("worst: %.2f ULP", worst);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/softcap/is_within_four_ulp", is_within_four_ulp);
  return g_test_run();
}

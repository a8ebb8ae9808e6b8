#include "reports/kinds.h"

bool is_listed(const json_t *result) { return !*text_at(result, "verdict"); }
bool is_skipped(const json_t *result) { return has_text(result, "verdict", "skip"); }
bool is_pick(const json_t *result) {
  return has_text(result, "kind", "pick") && !is_skipped(result);
}
bool is_gated(const json_t *result) {
  return has_text(result, "kind", "gate") && !is_skipped(result);
}

static bool is_measurement(const json_t *result) {
  return !is_listed(result) && !is_skipped(result) && !is_pick(result) && !is_gated(result);
}

bool is_verified(const json_t *result) {
  return is_measurement(result) && !has_text(result, "kind", "bench");
}
bool is_timed(const json_t *result) {
  return is_measurement(result) && number_at(result, "ns_per_element") > 0;
}
bool is_counted(const json_t *result) {
  return is_measurement(result) && number_at(result, "count_per_element") >= 0;
}

double cost_of(const json_t *result) {
  return number_at(result, is_timed(result) ? "ns_per_element" : "count_per_element");
}

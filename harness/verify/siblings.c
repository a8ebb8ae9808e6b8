#include "harness/verify/siblings.h"

#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "harness/verify/shrink.h"

static const architecture *architecture_for(const struct kernel *kernel) {
  return kernel->site->target->arch;
}

bool shares_problems(const struct kernel *kernel) {
  return kernel->has_siblings && architecture_for(kernel)->shares_problems;
}

bool has_turn(const struct kernel *kernel, size_t turn) {
  const architecture *arch = architecture_for(kernel);
  return vectors_equal(kernel->vectors, arch->verified[turn % architecture_verified_count(arch)]);
}

// Rows up to two of the largest groups of registers, and the start of a third.
bool has_share(const struct kernel *kernel, const planned *task) {
  const struct problem *problem = &task->problem;
  if (!task->tries_tail) {
    return !task->turn || has_turn(kernel, task->turn);
  }
  const size_t lanes = architecture_for(kernel)->most_registers * kernel->vectors.bits / 8 /
                       MIN(problem->types.input->bytes, problem->types.output->bytes);
  const size_t length = shape_elements(&problem->extents);
  return length <= 2 * lanes + 8 || has_turn(kernel, length);
}

static bool are_siblings(const struct ledger *a, const struct ledger *b) {
  return a != b && a->kernel->has_siblings && a->kernel->row == b->kernel->row;
}

// Another try of a hang would take as long, and one of a race would prove nothing.
static bool can_be_repeated(const struct ledger *failed) {
  const int code = failed->failure->code;
  return code != FAULT_HANG && code != FAULT_RACE && code != FAULT_HISTORY &&
         !failed->failure_may_vary && !interrupted();
}

// True if it passed.
static bool try_on_sibling(const struct ledger *failed, struct ledger *sibling, bool records) {
  struct standard fresh = standard_afresh(&sibling->standard);
  g_autoptr(dataset) data = problem_inputs(&failed->failing);
  outcome result = attempt(sibling->kernel, &fresh, &failed->failing, data, NOTHING_KNOWN);
  const bool has_passed = result.judged && !result.error;
  if (is_fault(result.error) && records) {
    ledger_record(sibling, &failed->failing, data, &result, failed->failure_order);
  }
  g_clear_error(&result.error);
  return has_passed;
}

typedef struct {
  GStrv needs;     // NULL until the failure is shrunk
  uint64_t passes; // a bit for each of the architecture's vectors with which its problem passed
} examination;

static uint64_t bit_of(const struct kernel *kernel) {
  const wire_vectors *all = architecture_for(kernel)->verified;
  size_t index = 0; // this CPU's own, if they are none of those, come last
  while (all[index].bits && !vectors_equal(all[index], kernel->vectors)) {
    index++;
  }
  return UINT64_C(1) << index;
}

// The lengths at which some sibling fails, if all the others are right on this problem too.
static char *lengths_text(const GPtrArray *ledgers, const struct ledger *failed, uint64_t passes) {
  enum { STEP = 128 };
  uint64_t wrong = 0; // bit i is for i * STEP bits
  uint64_t all = 0;
  EACH_POINTER(const struct ledger, each, ledgers) {
    if (each == failed || are_siblings(each, failed)) {
      if (!each->failure && !(passes & bit_of(each->kernel))) {
        return NULL;
      }
      all |= UINT64_C(1) << each->kernel->vectors.bits / STEP;
      wrong |= each->failure ? UINT64_C(1) << each->kernel->vectors.bits / STEP : 0;
    }
  }
  const uint64_t right = all & ~wrong;
  if (!right) {
    return NULL;
  }
  const int least = __builtin_ctzll(wrong);
  const int most = 63 - __builtin_clzll(wrong);
  if (least != most && !(right >> least)) {
    return g_strdup_printf("at %d bits or more", least * STEP);
  }
  if (least != most && __builtin_ctzll(right) > most) {
    return g_strdup_printf("at %d bits or fewer", most * STEP);
  }
  GString *text = g_string_new("at ");
  for (int i = least; i < most; i++) {
    if (wrong >> i & 1) {
      g_string_append_printf(text, "%d or ", i * STEP);
    }
  }
  g_string_append_printf(text, "%d bits", most * STEP);
  return g_string_free(text, FALSE);
}

// Its treatment of agnostic lanes, if its problem passed with another at the same length.
static const char *lanes_text(const GPtrArray *ledgers, const struct ledger *failed,
                              uint64_t passes) {
  const wire_vectors own = failed->kernel->vectors;
  EACH_POINTER(const struct ledger, each, ledgers) {
    if (are_siblings(each, failed) && each->kernel->vectors.bits == own.bits &&
        (passes & bit_of(each->kernel))) {
      return agnostic_lanes_text(own.agnostic_lanes);
    }
  }
  return NULL;
}

// The siblings then show the same failure, as they would have if each had had all problems.
static void examine(const GPtrArray *ledgers, guint index, examination *all) {
  struct ledger *failed = ledgers->pdata[index];
  all[index].needs = shrink_failure(failed);
  EACH_POINTER(struct ledger, each, ledgers) {
    if (!are_siblings(each, failed) || !can_be_repeated(failed)) {
      continue;
    }
    const bool is_news = each->failure_order > failed->failure_order;
    if ((is_news || each->kernel->vectors.bits == failed->kernel->vectors.bits) &&
        try_on_sibling(failed, each, is_news)) {
      all[index].passes |= bit_of(each->kernel);
    }
  }
}

// The index of the earliest failure that is yet to be examined, or else the count.
static guint next_to_examine(const GPtrArray *ledgers, const examination *all) {
  guint next = ledgers->len;
  size_t earliest = SIZE_MAX;
  EACH_POINTER(const struct ledger, each, ledgers) {
    if (each->failure_order < earliest && !each->is_retrial && !all[each_index].needs) {
      next = each_index;
      earliest = each->failure_order;
    }
  }
  return next;
}

static void state_needs(const GPtrArray *ledgers, struct ledger *failed, examination found) {
  g_autoptr(GString) when = g_string_new(NULL);
  g_autofree char *lengths =
      failed->kernel->has_siblings ? lengths_text(ledgers, failed, found.passes) : NULL;
  const char *lanes = lanes_text(ledgers, failed, found.passes);
  append_piece(when, " and ", lengths ? lengths : "");
  append_piece(when, " and ", lanes ? lanes : "");
  for (GStrv need = found.needs; *need; need++) {
    append_piece(when, " and ", *need);
  }
  if (when->len) {
    // A guess from one wrong number would blame the arithmetic, which is right elsewhere.
    struct witness *failure = &failed->result->failure;
    const char *guess =
        failed->failure->code == FAULT_SPECIAL_VALUE && !lanes && !lengths ? failure->cause : "";
    failure->cause =
        intern_format("it goes wrong only %s%s%s", when->str, *guess ? "; " : "", guess);
  }
}

void explain_failures(const GPtrArray *ledgers) {
  g_autofree examination *found = g_new0(examination, ledgers->len);
  for (guint next = 0; (next = next_to_examine(ledgers, found)) < ledgers->len;) {
    examine(ledgers, next, found);
  }
  EACH_POINTER(struct ledger, ledger, ledgers) {
    if (ledger->failure && found[ledger_index].needs) {
      state_needs(ledgers, ledger, found[ledger_index]);
      g_strfreev(found[ledger_index].needs);
    }
  }
}

void note_untried_vectors(struct ledger *ledger) {
  const struct kernel *kernel = ledger->kernel;
  if (kernel->vectors.bits && kernel->site->target->users_launcher) {
    g_autofree char *vectors = vectors_text(kernel->vectors);
    add_text(ledger->result->notes, "was tried only at %s; without --launcher, %s tries others",
             vectors, architecture_for(kernel)->emulator);
  }
}

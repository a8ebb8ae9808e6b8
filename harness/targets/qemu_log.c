// The lines that matter, as QEMU 7.2 to 10.0 write them:
//
//   IN: symbol
//   0x002101f8:  71000508  subs w8, w8, #1           a line per word; or, with no disassembler,
//   0x002101f8:                                      the first address,
//   OBJD-T: 080500711f2003d5                         and then bytes; an empty line ends the block
//   Trace THREAD: HOST [BASE/ADDRESS/FLAGS/CFLAGS]   the block whose translation is at HOST starts
//   Stopped execution of TB chain before HOST        it did not, after all
//   --- SIGSEGV {...} ---
//
// One of the last three may follow the start of a line about another thread's system call.
#include "harness/targets/qemu_log.h"

#include "harness/errors.h"
#include "reports/lists.h"

enum { MOST_LINE_BYTES = 512, MOST_BLOCK_BYTES = 1 << 16, MOST_INSTRUCTIONS = 1 << 22 };

// CFLAGS of a block that repeats one atomic instruction with all other threads stopped: it has a
// length of 1, and CF_NO_GOTO_PTR. The block before it was left at that instruction.
enum { ATOMIC_STEP_MASK = 0x5ff, ATOMIC_STEP = 0x401 };

typedef struct {
  uint64_t address;
  GArray *code; // of machine_instruction
  uint32_t number;
  uint64_t runs; // between the boundaries
} block;

// The last translation at an address.
typedef struct {
  block *latest;
  bool has_run;
} translation;

typedef struct {
  block *started;  // and counted only once the next line shows how far it ran
  uint64_t host;   // of its translation
  block *finished; // the last that was counted
} thread;

struct qemu_log {
  const architecture *arch;
  GString *line;

  bool is_listing, listing_is_broken;
  uint64_t listing_address;
  GByteArray *listing;

  GPtrArray *blocks;   // by number
  GHashTable *by_code; // a set, so that translating the same code again takes no memory
  GHashTable *by_address, *by_host, *threads;
  size_t instruction_count;

  enum { IDLE, BEFORE_BOUNDARY, BETWEEN_BOUNDARIES, AFTER_BOUNDARIES } state;
  uint64_t boundary;
  const thread *caller;
  GPtrArray *ran;    // the blocks, in the order in which they first did
  GHashTable *jumps; // a set of pairs of numbers
  uint64_t count_on_other_threads;
  bool met_fault, met_unknown_block;
};

static void *key_of(uint64_t number) { return GSIZE_TO_POINTER(number); }

static guint hash_code(const void *pointer) {
  const GArray *code = ((const block *)pointer)->code;
  g_autoptr(GBytes) bytes = g_bytes_new_static(code->data, code->len * sizeof(machine_instruction));
  return g_bytes_hash(bytes);
}

static gboolean same_code(const void *first, const void *second) {
  const GArray *a = ((const block *)first)->code;
  const GArray *b = ((const block *)second)->code;
  return a->len == b->len && memcmp(a->data, b->data, a->len * sizeof(machine_instruction)) == 0;
}

static void free_block(void *pointer) {
  g_array_unref(((block *)pointer)->code);
  g_free(pointer);
}

qemu_log *qemu_log_new(const architecture *arch) {
  const qemu_log empty = {.arch = arch,
                          .line = g_string_new(NULL),
                          .listing = g_byte_array_new(),
                          .blocks = g_ptr_array_new_with_free_func(free_block),
                          .by_code = g_hash_table_new(hash_code, same_code),
                          .by_address = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .by_host = g_hash_table_new(NULL, NULL),
                          .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .ran = g_ptr_array_new(),
                          .jumps = g_hash_table_new(NULL, NULL)};
  return g_memdup2(&empty, sizeof empty);
}

void qemu_log_free(qemu_log *log) {
  g_string_free(log->line, TRUE);
  g_byte_array_unref(log->listing);
  g_hash_table_unref(log->by_code);
  g_hash_table_unref(log->by_address);
  g_hash_table_unref(log->by_host);
  g_hash_table_unref(log->threads);
  g_hash_table_unref(log->jumps);
  g_ptr_array_unref(log->ran);
  g_ptr_array_unref(log->blocks);
  g_free(log);
}

// NULL if there are no instructions, or no room for them.
static block *block_of(qemu_log *log, const machine_instruction *first, guint count) {
  g_autoptr(GArray) code = g_array_sized_new(FALSE, FALSE, sizeof *first, count);
  g_array_append_vals(code, first, count);
  block *found = count ? g_hash_table_lookup(log->by_code, &(block){.code = code}) : NULL;
  if (!found && count && log->instruction_count + count <= MOST_INSTRUCTIONS) {
    found = g_new(block, 1);
    *found = (block){
        .address = first->address, .code = g_steal_pointer(&code), .number = log->blocks->len};
    g_ptr_array_add(log->blocks, found);
    g_hash_table_add(log->by_code, found);
    log->instruction_count += count;
  }
  return found;
}

// NULL unless the listing is a whole number of instructions.
static block *listed_block(qemu_log *log) {
  g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(machine_instruction));
  for (size_t at = 0; at < log->listing->len;) {
    const size_t left = log->listing->len - at;
    machine_instruction next = {.address = log->listing_address + at};
    memcpy(next.bytes, log->listing->data + at, MIN(left, sizeof next.bytes));
    next.size = log->arch->instruction_bytes(next.bytes);
    if (next.size > left) {
      return NULL;
    }
    memset(next.bytes + next.size, 0, sizeof next.bytes - next.size);
    g_array_append_val(code, next);
    at += next.size;
  }
  return block_of(log, (const machine_instruction *)code->data, code->len);
}

// Each of these moves `*text` past what it reads, if it can.

static bool take_text(const char **text, const char *expected) {
  const bool found = g_str_has_prefix(*text, expected);
  *text += found ? strlen(expected) : 0;
  return found;
}

// Returns the number of digits.
static size_t take_hex(const char **text, uint64_t *value) {
  size_t digits = 0;
  for (*value = 0; g_ascii_isxdigit(**text); ++*text, digits++) {
    *value = *value << 4 | (uint64_t)g_ascii_xdigit_value(**text);
  }
  return digits;
}

static bool take_field(const char **text, uint64_t *value, const char *separator) {
  return take_hex(text, value) && take_text(text, separator);
}

static bool read_word(qemu_log *log, const char *text) {
  uint64_t address = 0;
  uint64_t word = 0;
  if (!take_field(&text, &address, ":")) {
    return false;
  }
  log->listing_address = log->listing->len ? log->listing_address : address;
  text += strspn(text, " ");
  take_text(&text, "0x");
  const size_t digits = take_hex(&text, &word);
  const bool fits = address == log->listing_address + log->listing->len &&
                    (digits ? digits % 4 == 0 && digits <= 2 * sizeof word : !*text);
  g_byte_array_append(log->listing, (const uint8_t *)&word, fits ? digits / 2 : 0);
  return fits;
}

static bool read_bytes(qemu_log *log, const char *text) {
  for (; g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1]); text += 2) {
    const uint8_t byte = g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
    g_byte_array_append(log->listing, &byte, 1);
  }
  return !*text;
}

static void read_listing(qemu_log *log, const char *line) {
  if (*line) {
    log->listing_is_broken |=
        log->listing->len > MOST_BLOCK_BYTES ||
        !(take_text(&line, "0x") ? read_word(log, line)
                                 : take_text(&line, "OBJD-T: ") && read_bytes(log, line));
    return;
  }
  const translation made = {.latest = log->listing_is_broken ? NULL : listed_block(log)};
  g_hash_table_insert(log->by_address, key_of(log->listing_address), g_memdup2(&made, sizeof made));
  log->is_listing = false;
}

static void count_run(qemu_log *log, thread *running, block *whole) {
  if (!whole->runs++) {
    g_ptr_array_add(log->ran, whole);
  }
  if (running->finished) {
    g_hash_table_add(log->jumps, key_of((uint64_t)running->finished->number << 32 | whole->number));
  }
  running->finished = whole;
  log->count_on_other_threads += running == log->caller ? 0 : whole->code->len;
}

// A thread that ends, or waits in a system call, logs nothing after its last block. That block
// belongs to the side of a boundary on which it started.
static void pass_boundary(qemu_log *log, const thread *caller) {
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, log->threads);
  for (thread *each = NULL; g_hash_table_iter_next(&threads, NULL, (void **)&each);) {
    if (each->started && log->state == BETWEEN_BOUNDARIES) {
      count_run(log, each, each->started);
    }
    *each = (thread){0};
  }
  log->caller = caller;
  log->state++;
}

static void finish_block(qemu_log *log, thread *running) {
  block *whole = g_steal_pointer(&running->started);
  if (whole && whole->address == log->boundary && log->state != AFTER_BOUNDARIES) {
    pass_boundary(log, running);
  } else if (whole && log->state == BETWEEN_BOUNDARIES) {
    count_run(log, running, whole);
  }
}

static void cut_block(qemu_log *log, thread *running, uint64_t address) {
  const GArray *code = running->started->code;
  EACH_STRUCT(const machine_instruction, each, code) {
    if (each->address == address) {
      running->started = block_of(log, each - each_index, each_index);
      log->met_unknown_block |= each_index && !running->started;
    }
  }
}

// An address may have several translations at once, for different states of the CPU, and their
// lengths may differ. The thread that makes one runs it next. Another thread may come between.
static block *block_at(qemu_log *log, uint64_t host, uint64_t address) {
  block *known = g_hash_table_lookup(log->by_host, key_of(host));
  translation *last = g_hash_table_lookup(log->by_address, key_of(address));
  if (known && known->address == address &&
      (last->has_run || g_hash_table_size(log->threads) > 1)) {
    return known;
  }
  if (!last) {
    return NULL;
  }
  last->has_run = true;
  g_hash_table_insert(log->by_host, key_of(host), last->latest);
  return last->latest;
}

static void read_start(qemu_log *log, const char *text) {
  uint64_t number = 0;
  uint64_t host = 0;
  uint64_t address = 0;
  uint64_t unused = 0;
  uint64_t cflags = 0;
  if (!take_field(&text, &number, ": 0x") || !take_field(&text, &host, " [") ||
      !take_field(&text, &unused, "/") || !take_field(&text, &address, "/") ||
      !take_field(&text, &unused, "/") || !take_field(&text, &cflags, "]")) {
    log->met_unknown_block |= log->state != AFTER_BOUNDARIES;
    return;
  }
  thread *running = g_hash_table_lookup(log->threads, key_of(number));
  if (!running) {
    g_hash_table_insert(log->threads, key_of(number), running = g_new0(thread, 1));
  }
  if (running->started && (cflags & ATOMIC_STEP_MASK) == ATOMIC_STEP) {
    cut_block(log, running, address);
  }
  finish_block(log, running);
  block *next = block_at(log, host, address);
  running->started = log->state == IDLE ? NULL : next;
  running->host = host;
  log->met_unknown_block |= !next && log->state == BETWEEN_BOUNDARIES;
}

static gboolean has_started(void *number, void *each, void *host) {
  (void)number;
  const thread *running = each;
  return running->started && key_of(running->host) == host;
}

static void read_stop(qemu_log *log, const char *text) {
  uint64_t host = 0;
  take_hex(&text, &host);
  thread *stopped = g_hash_table_find(log->threads, has_started, key_of(host));
  if (stopped) {
    stopped->started = NULL;
  }
}

static bool names_fault(const char *text) {
  return take_text(&text, "SEGV") || take_text(&text, "BUS") || take_text(&text, "ILL") ||
         take_text(&text, "FPE") || take_text(&text, "TRAP");
}

static bool take_through(const char **text, const char *expected) {
  const char *found = strstr(*text, expected);
  *text = found ? found + strlen(expected) : *text;
  return found;
}

static void read_line(qemu_log *log, const char *line) {
  if (log->is_listing) {
    read_listing(log, line);
  } else if (take_through(&line, "Trace ") && g_ascii_isdigit(*line)) {
    read_start(log, line);
  } else if (take_text(&line, "IN:")) {
    log->is_listing = true;
    log->listing_is_broken = false;
    g_byte_array_set_size(log->listing, 0);
  } else if (take_through(&line, "Stopped execution of TB chain before 0x")) {
    read_stop(log, line);
  } else if (take_through(&line, "--- SIG")) {
    log->met_fault |= log->state == BETWEEN_BOUNDARIES && names_fault(line);
  }
}

void qemu_log_read(qemu_log *log, const char *text, size_t bytes) {
  while (bytes) {
    const char *newline = memchr(text, '\n', bytes);
    const size_t length = newline ? (size_t)(newline - text) : bytes;
    g_string_append_len(log->line, text, (gssize)MIN(length, MOST_LINE_BYTES - log->line->len));
    if (!newline) {
      return;
    }
    read_line(log, log->line->str);
    g_string_truncate(log->line, 0);
    text += length + 1;
    bytes -= length + 1;
  }
}

void qemu_log_watch(qemu_log *log, uint64_t boundary) {
  EACH_POINTER(block, each, log->ran) { each->runs = 0; }
  g_ptr_array_set_size(log->ran, 0);
  g_hash_table_remove_all(log->jumps);
  log->state = BEFORE_BOUNDARY;
  log->boundary = boundary;
  log->count_on_other_threads = 0;
  log->met_fault = log->met_unknown_block = false;
}

call_profile *qemu_log_take_profile(qemu_log *log, GError **error) {
  const bool is_whole = log->state == AFTER_BOUNDARIES && !log->met_unknown_block;
  log->state = IDLE;
  if (!is_whole) {
    fail(error, ERROR_UNAVAILABLE, "cannot count %s: the log of this %s does not show all that ran",
         log->arch->count_unit, log->arch->emulator);
    return NULL;
  }
  call_profile *profile = profile_new();
  profile->count_on_other_threads = log->count_on_other_threads;
  profile->met_fault = log->met_fault;
  EACH_POINTER(const block, each, log->ran) { profile_add_block(profile, each->code, each->runs); }
  GHashTableIter jumps;
  g_hash_table_iter_init(&jumps, log->jumps);
  for (void *pair = NULL; g_hash_table_iter_next(&jumps, &pair, NULL);) {
    const block *from = log->blocks->pdata[GPOINTER_TO_SIZE(pair) >> 32];
    const block *to = log->blocks->pdata[(uint32_t)GPOINTER_TO_SIZE(pair)];
    profile_add_jump(profile, from->code, to->code);
  }
  return profile;
}

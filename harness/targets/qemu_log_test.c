// Logs of kinds that a real QEMU gives only by chance, or only in some builds.
#include "harness/targets/qemu_log.h"

#define LISTING(lines) "----------------\nIN: f\n" lines "\n"
#define NOP(address) "0x0000" address ":  d503201f  nop\n"
#define START(thread, host, address, cflags)                                                       \
  "Trace " thread ": 0x" host " [00000000/000000000000" address "/00000001/0000" cflags "] f\n"
#define RUN(host, address) START("0", host, address, "0200")
#define STOP(host) "Stopped execution of TB chain before 0x" host " [0000000000002000] f\n"

#define BOUNDARY RUN("100", "1000")
#define THREE LISTING(NOP("2000") NOP("2004") NOP("2008"))

enum { NONE = -1 };

// Reads the log in pieces of random lengths.
static call_profile *profile_of(const char *architecture_name, const char *between) {
  g_autoptr(qemu_log) log = qemu_log_new(architecture_named(architecture_name));
  g_autofree char *text =
      g_strconcat(LISTING("0x00001000:  d503e01f  whole on each architecture\n") BOUNDARY, between,
                  BOUNDARY BOUNDARY, NULL);
  qemu_log_watch(log, 0x1000);
  for (size_t at = 0, length = strlen(text), piece = 0; at < length; at += piece) {
    piece = (size_t)g_test_rand_int_range(0, 100);
    piece = MIN(piece, length - at);
    qemu_log_read(log, text + at, piece);
  }
  return qemu_log_take_profile(log, NULL);
}

static int64_t count_of(const char *architecture_name, const char *between) {
  g_autoptr(call_profile) profile = profile_of(architecture_name, between);
  return profile ? (int64_t)profile->count : NONE;
}

#define EXPECT(count, between) g_assert_cmpint(count_of("aarch64", between), ==, count)

static void test_no_disassembler(void) {
  EXPECT(9, LISTING("0x00002000:  \n"
                    "OBJD-T: 1f2003d51f2003d51f2003d51f2003d51f2003d51f2003d51f2003d51f2003d5\n"
                    "OBJD-T: 1f2003d5\n") RUN("200", "2000"));
}

static void test_blocks_cut_short(void) {
  EXPECT(3, THREE RUN("200", "2000") STOP("200") RUN("200", "2000"));
  EXPECT(3, THREE RUN("200", "2000") LISTING(NOP("2004")) START("0", "300", "2004", "0601")
                LISTING(NOP("2008")) RUN("400", "2008"));
  EXPECT(1, THREE RUN("200", "2000") LISTING(NOP("2000")) START("0", "300", "2000", "0601"));
  g_autoptr(call_profile) faulted =
      profile_of("aarch64", THREE RUN("200", "2000") "--- SIGSEGV {si_signo=SIGSEGV} ---\n");
  g_assert_true(faulted->met_fault);
}

static void test_translating_again(void) {
  // For another state of the CPU; and in the same place, after a flush.
  EXPECT(7, THREE RUN("200", "2000") LISTING(NOP("2000")) RUN("300", "2000") RUN("200", "2000"));
  EXPECT(5, THREE RUN("200", "2000") LISTING(NOP("2000")) RUN("200", "2000") RUN("200", "2000"));
  EXPECT(4, THREE RUN("200", "2000") LISTING(NOP("3000")) RUN("200", "3000"));
  // QEMU starts over with fewer instructions if their translation is too large.
  EXPECT(1, THREE LISTING(NOP("2000")) RUN("200", "2000"));
}

static void test_threads(void) {
#define OTHER START("1", "200", "2000", "0200")
  const char *log = LISTING(NOP("3000")) RUN("400", "3000")
      THREE OTHER LISTING(NOP("2000")) "7 futex(0x10)" OTHER RUN("300", "2000") STOP("200") OTHER
      " = 0\n";
  g_autoptr(call_profile) profile = profile_of("aarch64", log);
  g_assert_cmpuint(profile->count, ==, 8);
  g_assert_cmpuint(profile->count_on_other_threads, ==, 6);
}

static void test_lengths_of_instructions(void) {
  const char *riscv = LISTING("0x2000:  0001  nop\n0x2002:  0d0072d7  vsetvli\n") RUN("2", "2000");
  const char *hexagon = LISTING("0x2000:  0x00014b5a\t{\timmext(#0x12d680)\n"
                                "0x2004:  0x20763177\t\tR6 = add(R6,##7); R7 = add(R7,#1) }\n"
                                "0x2008:  0x7f008000\t{\tnop\n"
                                "0x200c:  0x7f00c000\t\tnop }  :endloop0\n") RUN("2", "2000");
  g_assert_cmpint(count_of("riscv64", riscv), ==, 2);
  g_assert_cmpint(count_of("hexagon", hexagon), ==, 2);
}

static void test_a_doubtful_log_gives_no_count(void) {
  EXPECT(NONE, RUN("200", "2000"));
  EXPECT(NONE, THREE "Trace 0: 0x200 [2000] f\n");
  EXPECT(NONE, LISTING(NOP("2000") NOP("2008")) RUN("200", "2000"));
  EXPECT(NONE, LISTING("0x2000:  201f  half\n") RUN("200", "2000"));
  EXPECT(NONE, LISTING(NOP("2000") "Disassembler disagrees with translator\n") RUN("200", "2000"));
  EXPECT(NONE, THREE RUN("200", "2000") LISTING("0x2000: unable to read\n") RUN("200", "2000"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/no_disassembler", test_no_disassembler);
  g_test_add_func("/blocks_cut_short", test_blocks_cut_short);
  g_test_add_func("/translating_again", test_translating_again);
  g_test_add_func("/threads", test_threads);
  g_test_add_func("/lengths_of_instructions", test_lengths_of_instructions);
  g_test_add_func("/a_doubtful_log_gives_no_count", test_a_doubtful_log_gives_no_count);
  return g_test_run();
}

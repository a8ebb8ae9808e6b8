#include "harness/targets/profile.h"

#include "reports/lists.h"

static guint hash_instruction(const void *code) {
  return g_int64_hash(&((const machine_instruction *)code)->address);
}

static gboolean same_instruction(const void *a, const void *b) {
  return memcmp(a, b, sizeof(machine_instruction)) == 0;
}

static void free_instruction(void *pointer) {
  g_array_unref(((profiled_instruction *)pointer)->predecessors);
  g_free(pointer);
}

call_profile *profile_new(void) {
  const call_profile empty = {.instructions = g_ptr_array_new_with_free_func(free_instruction),
                              .indices = g_hash_table_new(hash_instruction, same_instruction)};
  return g_memdup2(&empty, sizeof empty);
}

void profile_free(call_profile *profile) {
  g_hash_table_unref(profile->indices);
  g_ptr_array_unref(profile->instructions);
  g_free(profile);
}

// Adds the instruction if it is new.
static guint index_of(call_profile *profile, const machine_instruction *code) {
  void *index = NULL;
  if (!g_hash_table_lookup_extended(profile->indices, code, NULL, &index)) {
    index = GUINT_TO_POINTER(profile->instructions->len);
    profiled_instruction *added = g_new(profiled_instruction, 1);
    *added = (profiled_instruction){.code = *code,
                                    .predecessors = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_ptr_array_add(profile->instructions, added);
    g_hash_table_insert(profile->indices, &added->code, index);
  }
  return GPOINTER_TO_UINT(index);
}

static void add_step(call_profile *profile, guint from, guint to) {
  const profiled_instruction *next = profile->instructions->pdata[to];
  g_array_append_val(next->predecessors, from);
}

void profile_add_block(call_profile *profile, const GArray *block, uint64_t runs) {
  guint previous = 0;
  EACH_STRUCT(const machine_instruction, code, block) {
    const guint index = index_of(profile, code);
    ((profiled_instruction *)profile->instructions->pdata[index])->count += runs;
    profile->count += runs;
    if (code_index) {
      add_step(profile, previous, index);
    }
    previous = index;
  }
}

void profile_add_jump(call_profile *profile, const GArray *from, const GArray *to) {
  add_step(profile, index_of(profile, &g_array_index(from, machine_instruction, from->len - 1)),
           index_of(profile, &g_array_index(to, machine_instruction, 0)));
}

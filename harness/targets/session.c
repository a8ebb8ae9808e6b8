#include "harness/targets/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "harness/targets/launch.h"

enum { LOAD_SECONDS = 30, TRANSFER_SECONDS = 60 };

// Faulting a page in takes longer than a kernel's work on it. So a large slot is mapped up to
// GROWTH times too big, which takes no memory until it is touched, and is reused until a small
// tensor comes.
enum { LARGE_BYTES = 4 << 20, GROWTH = 8, MOST_SPARE_BYTES = 256 << 20 };

// A small machine has room for such a file, beside the most that it may take once loaded.
enum { MOST_SMALL_IMAGE_BYTES = 32 << 20 };

static double patience(const wire_request *request) {
  return request->deadline_seconds + (request->shared ? 0.0 : WIRE_TRANSIT_SECONDS);
}

static uint8_t *append_memory(struct session *session, uint64_t bytes) {
  const off_t offset = (off_t)session->memory_bytes;
  session->memory_bytes += bytes;
  void *memory =
      ftruncate(session->memory, (off_t)session->memory_bytes) == 0
          ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, session->memory, offset)
          : MAP_FAILED;
  if (memory == MAP_FAILED) {
    die("cannot allocate %" G_GUINT64_FORMAT " bytes: %s", bytes, g_strerror(errno));
  }
  return memory;
}

void session_reserve(struct session *session, size_t slot, size_t bytes) {
  const uint64_t held = session->slots[slot].bytes;
  if (held > bytes && (held <= LARGE_BYTES || bytes > LARGE_BYTES / 8)) {
    return;
  }
  if (held) {
    munmap(session->slots[slot].memory, held);
    fallocate(session->memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)session->slots[slot].offset, (off_t)held);
  }
  session->slots[slot].offset = session->memory_bytes;
  const bool grows =
      bytes > LARGE_BYTES && session->target->shares_memory && !session->target->emulated;
  const size_t room = MAX(bytes + bytes / 8, grows ? MIN(GROWTH * bytes, MOST_SPARE_BYTES) : 0);
  session->slots[slot].bytes = wire_room_for(room);
  session->slots[slot].memory = append_memory(session, session->slots[slot].bytes);
}

static void drop_runner(struct session *session) {
  g_clear_pointer(&session->channel, channel_close);
}

static channel *launch_runner(const struct session *session, wire_hello *hello, GError **error) {
  const struct target *target = session->target;
  return launch(target, target->shares_memory ? session->memory : -1, session->is_small, hello,
                error);
}

// Blames the kernel for a runner that vanished, unless the target no longer starts at all.
static gboolean explain_silence(struct session *session, channel_status status,
                                const wire_request *request, GError **error) {
  g_autofree char *words = channel_last_words(session->channel);
  drop_runner(session);
  if (interrupted()) {
    return fail(error, ERROR_UNAVAILABLE, "interrupted");
  }
  wire_hello hello;
  g_autoptr(channel) again = launch_runner(session, &hello, error);
  if (!again) {
    return FALSE;
  }
  return status == CHANNEL_LATE
             ? fail(error, FAULT_HANG, "did not return within %u s", request->deadline_seconds)
             : fail(error, FAULT_CRASH, "ended its process (%s)", words);
}

static channel_status move_windows(struct session *session, const wire_request *request,
                                   gboolean sending) {
  channel_status status = CHANNEL_OK;
  for (size_t i = 0; i < WIRE_SLOTS && !request->shared && status == CHANNEL_OK; i++) {
    const wire_slot *slot = &request->slots[i];
    if (sending && slot->send) {
      status = channel_send(session->channel, session->slots[i].memory + slot->window_start,
                            slot->window_bytes, TRANSFER_SECONDS);
    } else if (!sending && slot->fetch) {
      status = channel_receive(session->channel, session->slots[i].memory + slot->window_start,
                               slot->window_bytes, TRANSFER_SECONDS);
    }
  }
  return status;
}

static gboolean exchange(struct session *session, const wire_request *request,
                         const GByteArray *payload, wire_reply *reply, GError **error) {
  channel_status status =
      channel_send(session->channel, request, sizeof *request, TRANSFER_SECONDS);
  if (status == CHANNEL_OK) {
    status = payload ? channel_send(session->channel, payload->data, payload->len, TRANSFER_SECONDS)
                     : move_windows(session, request, TRUE);
  }
  if (status != CHANNEL_LATE) { // a runner that stopped reading may have said why
    status = channel_receive(session->channel, reply, sizeof *reply, patience(request));
  }
  if (status == CHANNEL_OK && reply->mark == WIRE_REPLY_MARK && reply->status == WIRE_DONE) {
    status = move_windows(session, request, FALSE);
  }
  if (status != CHANNEL_OK) {
    return explain_silence(session, status, request, error);
  }
  reply->text[sizeof reply->text - 1] = '\0';
  session->has_own_threads |= reply->own_threads;
  if (reply->mark != WIRE_REPLY_MARK || reply->status < WIRE_DONE || reply->status > WIRE_FAULT) {
    drop_runner(session);
    return fail(error, FAULT_CRASH, "corrupted its process");
  }
  if (reply->status >= WIRE_UNAVAILABLE) {
    drop_runner(session);
  }
  return reply->status != WIRE_UNAVAILABLE || fail(error, ERROR_UNAVAILABLE, "%s", reply->text);
}

static gboolean receive_rows(struct session *session, uint64_t count, GError **error) {
  g_array_set_size(session->rows, MIN(count, WIRE_MAX_KERNELS));
  for (guint i = 0; i < session->rows->len; i++) {
    wire_row *row = &g_array_index(session->rows, wire_row, i);
    if (channel_receive(session->channel, row, sizeof *row, LOAD_SECONDS) != CHANNEL_OK) {
      return fail(error, ERROR_BAD_INPUT, "its table cannot be read");
    }
    row->op[sizeof row->op - 1] = row->types[sizeof row->types - 1] = '\0';
    row->variant[sizeof row->variant - 1] = row->features[sizeof row->features - 1] = '\0';
  }
  return TRUE;
}

static gboolean load(struct session *session, const library *code, GError **error) {
  // By path where that works, so that the library finds what lies beside it.
  const gboolean by_path = (session->hello.opens_files && !code->fresh_copy) || !code->image;
  g_autoptr(GByteArray) payload =
      g_byte_array_append(g_byte_array_new(), (const void *)code->functions->data,
                          code->functions->len * sizeof(wire_function));
  const size_t bytes = by_path ? strlen(code->path) : g_bytes_get_size(code->image);
  g_byte_array_append(payload, by_path ? code->path : g_bytes_get_data(code->image, NULL), bytes);
  const wire_request request = {.command = by_path ? WIRE_LOAD_PATH : WIRE_LOAD_IMAGE,
                                .deadline_seconds = LOAD_SECONDS,
                                .bytes = bytes,
                                .repeat = code->functions->len};
  wire_reply reply = {0};
  g_autoptr(GError) cause = NULL;
  if (!exchange(session, &request, payload, &reply, &cause)) {
    return is_fault(cause) ? fail(error, ERROR_BAD_INPUT, "while loading, it %s", cause->message)
                           : fail(error, cause->code, "%s", cause->message);
  }
  if (reply.status == WIRE_FAULT) {
    return fail(error, ERROR_BAD_INPUT, "it crashes while loading (%s)",
                g_strsignal((int)reply.value));
  }
  if (reply.status == WIRE_REFUSED) {
    return fail(error, ERROR_BAD_INPUT, "%s%s", reply.text,
                reply.changed_mode ? "; and loading it changes the floating-point mode" : "");
  }
  session->build = reply.build;
  session->loading_changes_mode = reply.changed_mode;
  g_strlcpy(session->compiler, reply.text, sizeof session->compiler);
  return receive_rows(session, reply.value, error);
}

static gboolean start_runner(struct session *session, GError **error) {
  if (session->target->has_no_runner) {
    return TRUE;
  }
  session->channel = launch_runner(session, &session->hello, error);
  return session->channel && load(session, &session->code, error);
}

gboolean session_exchange(struct session *session, wire_request *request, wire_reply *reply,
                          GError **error) {
  request->shared = session->target->shares_memory;
  if (request->shared && !session->has_own_threads) {
    channel_follow(session->channel, request->threads < 2 || request->schedule == WIRE_IN_TURN);
  }
  for (size_t i = 0; i < WIRE_SLOTS; i++) {
    request->slots[i].bytes = session->slots[i].bytes;
    request->slots[i].shared_offset = session->slots[i].offset;
  }
  if (request->command == WIRE_PREPARE) {
    session->prepared = *request;
  }
  reply->status = WIRE_DONE;
  const gboolean answered = exchange(session, request, NULL, reply, error);
  if (!session->is_small || reply->status != WIRE_UNAVAILABLE) {
    return answered;
  }
  g_clear_error(error);
  session->is_small = false;
  return start_runner(session, error) &&
         (session->prepared.command != WIRE_PREPARE ||
          exchange(session, &session->prepared, NULL, reply, error)) &&
         (!session->channel || exchange(session, request, NULL, reply, error));
}

struct session *session_reopen(struct session *session, const struct target *target,
                               const library *code, GError **error) {
  drop_runner(session);
  session->target = target;
  session->code = *code;
  session->is_small = target->starts_small &&
                      (!code->image || g_bytes_get_size(code->image) <= MOST_SMALL_IMAGE_BYTES);
  session->prepared = (wire_request){0};
  session->timed_calls = 0;
  session->has_own_threads = false;
  g_clear_pointer(&session->rows, g_array_unref); // which a site may share
  session->rows = g_array_new(FALSE, TRUE, sizeof(wire_row));
  if (!start_runner(session, error)) {
    g_clear_pointer(&session, session_close);
  }
  return session;
}

struct session *session_open(const struct target *target, const library *code, GError **error) {
  struct session *session = g_new0(struct session, 1);
  session->memory = memfd_create("ulpbench", MFD_CLOEXEC);
  return session_reopen(session, target, code, error);
}

void session_close(struct session *session) {
  drop_runner(session);
  for (size_t i = 0; i < WIRE_SLOTS; i++) {
    if (session->slots[i].bytes) {
      munmap(session->slots[i].memory, session->slots[i].bytes);
    }
  }
  close(session->memory);
  g_array_unref(session->rows);
  g_free(session);
}

#include "harness/runner/calls.h"

#include "harness/runner/load.h"
#include "harness/runner/platform.h"
#include "harness/runner/serve.h"
#include "harness/runner/slots.h"
#include "harness/runner/timed_calls.h"

// On pages of its own, so that lockstep can protect it.
static uint8_t *state;

// Of the call in progress. A kernel may hand parallel_for a copy of the ulpb_call.
static lockstep_call *current;
static bool ran_at_once;
static bool is_counted;

bool call_is_counted(void) { return is_counted; }

// Last to first, which shows if tasks rely on an order.
static void in_turn(const ulpb_call *call, ulpb_task *task, void *context, size_t count) {
  (void)call;
  while (count--) {
    task(context, count);
  }
}

static void on_pool(const ulpb_call *call, ulpb_task *task, void *context, size_t count) {
  static bool is_busy; // pthreadpool would deadlock on a call from one of its tasks
  if (call->threads < 2 || __atomic_exchange_n(&is_busy, true, __ATOMIC_ACQUIRE)) {
    in_turn(call, task, context, count);
    return;
  }
  if (platform_parallel_for(call->threads, task, context, count)) {
    ran_at_once = true;
  } else {
    in_turn(call, task, context, count);
  }
  __atomic_store_n(&is_busy, false, __ATOMIC_RELEASE);
}

static void in_lockstep(const ulpb_call *call, ulpb_task *task, void *context, size_t count) {
  if (call->threads > 1 && platform_in_lockstep(current, task, context, count)) {
    ran_at_once = true;
  } else {
    in_turn(call, task, context, count);
  }
}

static ulpb_tensor view_of(const wire_tensor *wire, bool with_data) {
  ulpb_tensor view = {
      .size = sizeof view, .type = wire->type, .rank = wire->rank, .block = wire->block};
  view.data = with_data ? slot_memory(wire->slot) + wire->offset : NULL;
  for (uint32_t i = 0; i < view.rank; i++) {
    view.shape[i] = (size_t)wire->shape[i];
    view.stride[i] = (ptrdiff_t)wire->stride[i];
  }
  return view;
}

static void copy_share(void *context, size_t share) {
  const ulpb_call *call = context;
  const size_t bytes = *(const size_t *)call->state;
  __builtin_memcpy((uint8_t *)call->scratch + share * bytes, slot_memory(0) + share * bytes, bytes);
}

static void copy_input(const ulpb_call *call) {
  on_pool(call, copy_share, (void *)call, call->threads);
}

static void add_buffer(void *start, size_t bytes) {
  current->buffers[current->buffer_count].start = start;
  current->buffers[current->buffer_count++].bytes = bytes;
}

static void add_window(const wire_request *request, uint32_t slot) {
  const wire_slot *window = &request->slots[slot];
  if (window->window_bytes) {
    add_buffer(slot_memory(slot) + window->window_start, (size_t)window->window_bytes);
  }
}

// Tells lockstep what the kernel may write.
static void run_once(kernel_function *run, const wire_request *request) {
  current->code = (uintptr_t)loaded_kernel(request->kernel)->run;
  add_buffer(state, ULPB_STATE_BYTES);
  add_window(request, WIRE_SCRATCH_SLOT);
  for (uint32_t i = 0; i < request->output_count; i++) {
    add_window(request, request->operands[request->input_count + i].slot);
  }
  run(&current->call);
}

static void run_timed(kernel_function *run, const wire_request *request, wire_reply *reply) {
  const ulpb_call *call = &current->call;
  if (call->threads > 1) {
    platform_spread_threads();
  }
  if (call->threads > 1 && request->repeat > 1) {
    run(call); // wakes the threads
  }
  time_calls(run, call, request, reply);
}

static void run_kernel(const wire_request *request) {
  wire_reply reply = {.status = WIRE_DONE};
  size_t copied = (size_t)request->bytes;
  if (request->scratch_offset < request->slots[WIRE_SCRATCH_SLOT].bytes) {
    current->call.scratch = slot_memory(WIRE_SCRATCH_SLOT) + request->scratch_offset;
  }
  ran_at_once = false;
  if (request->command == WIRE_RUN) {
    run_once(loaded_run(request->kernel, true), request);
  } else if (request->command == WIRE_TIME) {
    run_timed(loaded_run(request->kernel, false), request, &reply);
  } else {
    current->call.state = &copied;
    run_timed(copy_input, request, &reply);
  }
  platform_rest_threads();
  reply.ran_at_once = ran_at_once;
  runner_reply(reply, NULL);
  slots_send(request);
}

static void prepare_kernel(const wire_request *request) {
  size_t bytes = 0;
  const char *refusal = loaded_prepare(request->kernel, &current->call, &bytes);
  runner_reply((wire_reply){.status = refusal ? WIRE_REFUSED : WIRE_DONE, .value = bytes}, refusal);
}

// The harness keeps a runner on one processor, until it knows of the library's threads.
static void unpin_threads(const wire_request *request) {
  static bool has_unpinned_own;
  const bool has_new_own = !has_unpinned_own && platform_has_own_threads();
  if (has_new_own || (request->threads > 1 && request->schedule != WIRE_IN_TURN)) {
    platform_use_all_processors();
  }
  has_unpinned_own |= has_new_own;
}

void call_kernel(const wire_request *request) {
  static void (*const SCHEDULES[])(const ulpb_call *, ulpb_task *, void *, size_t) = {
      [WIRE_POOL] = on_pool, [WIRE_IN_TURN] = in_turn, [WIRE_LOCKSTEP] = in_lockstep};
  const bool running = request->command != WIRE_PREPARE;
  if (running) {
    slots_receive(request);
  }
  state = state ? state : runner_map(WIRE_PAGE, NULL) + WIRE_PAGE - ULPB_STATE_BYTES;
  ulpb_tensor views[WIRE_OPERANDS];
  const ulpb_tensor *operands[WIRE_OPERANDS];
  for (uint32_t i = 0; i < request->input_count + request->output_count; i++) {
    views[i] = view_of(&request->operands[i], running);
    operands[i] = &views[i];
  }
  lockstep_call call = {.round = request->round,
                        .call = {
                            .size = sizeof(ulpb_call),
                            .axis = request->axis,
                            .input_count = request->input_count,
                            .output_count = request->output_count,
                            .param_count = request->param_count,
                            .threads = request->threads ? request->threads : 1,
                            .inputs = operands,
                            .outputs = operands + request->input_count,
                            .params = request->params,
                            .state = state,
                            .parallel_for = SCHEDULES[request->schedule],
                        }};
  current = &call;
  is_counted = request->command == WIRE_TIME && !request->lap_calls;
  unpin_threads(request);
  runner_watch_harness(request);
  (running ? run_kernel : prepare_kernel)(request);
  current = NULL;
}

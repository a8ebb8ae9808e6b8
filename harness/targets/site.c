#include "harness/targets/site.h"

#include "harness/errors.h"

struct site *site_open(const library *code, struct target *target) {
  struct site *site = g_new0(struct site, 1);
  *site = (struct site){code, target, .idle = g_async_queue_new(),
                        .idle_large = g_async_queue_new(), .idle_counters = g_async_queue_new()};
  struct session *first = site_borrow(site, &site->unavailable);
  if (first) {
    site->hello = first->hello;
    site->rows = g_array_ref(first->rows);
    site->build = first->build;
    site->compiler = g_strdup(first->compiler);
    site->loading_changes_mode = first->loading_changes_mode;
    site_give_back(site, first);
  }
  return site;
}

void site_free(struct site *site) {
  site_rest(site);
  g_async_queue_unref(site->idle);
  g_async_queue_unref(site->idle_large);
  g_async_queue_unref(site->idle_counters);
  g_clear_error(&site->unavailable);
  g_clear_pointer(&site->rows, g_array_unref);
  g_free(site->compiler);
  target_free(site->target);
  g_free(site);
}

bool site_is_emulated(const struct site *site) {
  return site->target->emulated || site->hello.translated;
}

enum reason_code site_reason_code(const GError *error) {
  return g_str_has_prefix(error->message, WIRE_LACKS) ? REASON_UNSUPPORTED : REASON_UNAVAILABLE;
}

static bool has_same_build(const struct site *site, const struct session *session, GError **error) {
  return !site->rows || session->build == site->build ||
         fail(error, ERROR_UNAVAILABLE, "%s was replaced by another build during the run",
              site->code->path);
}

struct session *site_borrow(struct site *site, GError **error) {
  struct session *session = g_async_queue_try_pop(site->idle);
  session = session ? session : session_open(site->target, site->code, error);
  if (session && !has_same_build(site, session, error)) {
    g_clear_pointer(&session, session_close);
  }
  return session;
}

struct session *site_borrow_large(struct site *site, GError **error) {
  struct session *session = g_async_queue_try_pop(site->idle_large);
  return session ? session : site_borrow(site, error);
}

static void give_back(GAsyncQueue *pool, struct session *session) {
  if (session->channel || session->target->has_no_runner) {
    g_async_queue_push_front(pool, session);
  } else {
    session_close(session);
  }
}

void site_give_back(struct site *site, struct session *session) { give_back(site->idle, session); }

void site_give_back_large(struct site *site, struct session *session) {
  give_back(site->idle_large, session);
}

struct counter *site_borrow_counter(struct site *site, bool steps, GError **error) {
  struct counter *counter = steps ? NULL : g_async_queue_try_pop(site->idle_counters);
  counter = counter ? counter : counter_open(site->target, site->code, steps, error);
  if (counter && !has_same_build(site, counter_session(counter), error)) {
    g_clear_pointer(&counter, counter_close);
  }
  return counter;
}

void site_give_back_counter(struct site *site, struct counter *counter) {
  if (counter_session(counter)->has_own_threads) { // which may spin, and fill the log
    counter_close(counter);
  } else {
    g_async_queue_push_front(site->idle_counters, counter);
  }
}

void site_rest(struct site *site) {
  for (struct counter *counter = NULL; (counter = g_async_queue_try_pop(site->idle_counters));) {
    counter_close(counter);
  }
  for (struct session *session = NULL; (session = g_async_queue_try_pop(site->idle)) ||
                                       (session = g_async_queue_try_pop(site->idle_large));) {
    session_close(session);
  }
}

void site_hand_over(struct site *site, struct site *next) {
  struct session *session =
      next && !site_is_emulated(next) ? g_async_queue_try_pop(site->idle_large) : NULL;
  site_rest(site);
  session = session ? session_reopen(session, next->target, next->code, NULL) : NULL;
  if (session && session->build == next->build) {
    site_give_back_large(next, session);
  } else if (session) { // site_borrow will say what is wrong
    session_close(session);
  }
}

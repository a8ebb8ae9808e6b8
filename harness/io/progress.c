#include "harness/io/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, FIRST_DRAW_US = 400000, REDRAW_US = 100000 };

static struct {
  GMutex lock;
  const char *label;
  double done, total;
  gint64 started, next_draw;
  gboolean drawn;
} bar;

void progress_start(const char *label, double total) {
  bar.label = label;
  bar.done = 0;
  bar.total = MAX(total, 1);
  bar.started = g_get_monotonic_time();
  bar.next_draw = isatty(STDERR_FILENO) ? bar.started + FIRST_DRAW_US : G_MAXINT64;
}

void progress_advance(double amount) {
  g_mutex_lock(&bar.lock);
  bar.done += amount;
  const gint64 now = g_get_monotonic_time();
  if (now >= bar.next_draw) {
    const double share = MIN(bar.done / bar.total, 1);
    g_autofree char *filled = g_strnfill((gsize)(share * WIDTH), '#');
    fprintf(stderr, "\r%s [%-*s] %3.0f%% %.0f s", bar.label, WIDTH, filled, 100 * share,
            (double)(now - bar.started) / 1e6);
    bar.next_draw = now + REDRAW_US;
    bar.drawn = TRUE;
  }
  g_mutex_unlock(&bar.lock);
}

void progress_finish(void) {
  if (bar.drawn) {
    fputs("\r\033[K", stderr);
  }
  bar.drawn = FALSE;
}

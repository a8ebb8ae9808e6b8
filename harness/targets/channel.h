// A child process and the byte stream to it. Nothing here blocks past its deadline.
#pragma once

#include <glib.h>

typedef struct channel channel;

typedef enum { CHANNEL_OK, CHANNEL_CLOSED, CHANNEL_LATE } channel_status;

// The child gets `passed_fd`, unless that is -1, as its descriptor `child_fd`. A NULL
// `environment` is our own. A child that `dies_with_us` is killed once the channel closes or we
// end, even if it is stopped. It needs a `passed_fd`, and must keep the descriptor after that open.
channel *channel_spawn(const char *const *argv, GStrv environment, int passed_fd, int child_fd,
                       gboolean dies_with_us, GError **error);

// Ends the child, by force if it does not go by itself.
void channel_close(channel *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(channel, channel_close)

// `seconds` is how long the child may leave the stream idle. Time while we are stopped is left out.
channel_status channel_send(channel *child, const void *data, size_t bytes, double seconds);
channel_status channel_receive(channel *child, void *data, size_t bytes, double seconds);

// Reads up to and including `marker`, whose first byte appears in it only once.
channel_status channel_skip_past(channel *child, const char *marker, double seconds);

// Pins the child to the caller's processor. The two never run at once, so this wakes no idle core,
// and keeps their data in one cache. Pass FALSE if the child is about to set its own affinity.
void channel_follow(channel *child, gboolean follows);

// Stops all the child's threads, or lets them go on.
void channel_suspend(channel *child, gboolean suspended);

// Ends the child, and says how it ended and what it last wrote to stderr.
char *channel_last_words(channel *child);

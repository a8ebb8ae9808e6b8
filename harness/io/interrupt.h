// SIGINT and SIGTERM end the work early, so that what is finished can still be written.
#pragma once

#include <stdbool.h>

void interrupt_watch(void);
bool interrupted(void);

// Dies of the signal, if there was one, as a shell expects.
void interrupt_pass_on(void);

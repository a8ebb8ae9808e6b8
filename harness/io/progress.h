// A progress bar on stderr, if that is a terminal and the work lasts. Any thread may advance it.
#pragma once

void progress_start(const char *label, double total);
void progress_advance(double amount);
void progress_finish(void);

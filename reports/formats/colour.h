// The colours of verdicts on a terminal.
#pragma once

#include <stdio.h>

// Each does nothing unless the stream takes colour and the style, such as "pass", has one.
void colour_begin(FILE *stream, const char *style);
void colour_end(FILE *stream, const char *style);

// Fits text to the width of a terminal. Nothing is ever cut off.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { LINE_WIDTH = 100 };

// In columns: two for a wide character, none for a combining one, one for a byte that is no UTF-8.
size_t text_width(const char *text);

// Prints a paragraph from `column` on, and ends its last line. Further lines start at `indent`.
// Lines end at spaces; only a word too long for any line is split.
void print_wrapped(FILE *stream, size_t column, size_t indent, const char *text);

// Prints words for a shell from `column` on, and ends the line. On a terminal, a long command goes
// on after a backslash, so that it can be pasted. Elsewhere it stays on one line, for scripts.
void print_command(FILE *stream, size_t column, const char *command);

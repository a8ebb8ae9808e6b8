// The start and the end of a command that has results.
#pragma once

#include <stdio.h>

#include "harness/options.h"
#include "reports/document.h"
#include "reports/predicates.h"

// A document for this machine, with no results yet.
struct document *document_begin(const struct options *options);

// Long replay commands are shortened in the document, so write its files first.
void print_results(FILE *stream, struct document *document, bool verbose);

// Prints the document, writes it if asked, frees it, and returns the exit status.
int document_end(const struct options *options, struct document *document);

// Dies unless each --output names a report format.
void check_report_names(const struct options *options);

// Takes the text. Dies if it cannot be written.
void write_output(const char *path, char *text);

// Writes the document to each --output.
void write_report_files(const struct options *options, const struct document *document);

// With `skips_are_misuse`, results that are all skips give STATUS_MISUSE and a message.
int status_of_verdicts(verdict_counts counts, bool skips_are_misuse);

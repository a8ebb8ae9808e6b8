// One function for each file format. Each appends a presentable document to `page`.
#pragma once

#include <glib.h>
#include <jansson.h>

void write_html(GString *page, const json_t *document);
void write_markdown(GString *page, const json_t *document);
void write_csv(GString *page, const json_t *document);
void write_junit(GString *page, const json_t *document);

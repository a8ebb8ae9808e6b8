#include "reports/formats.h"

#include "reports/presentable.h"
#include "reports/results.h"
#include "reports/writers.h"

typedef void writer(GString *page, const json_t *document);

static writer *writer_for(const char *path) {
  static const struct {
    const char *extension;
    writer *write;
  } FORMATS[] = {
      {".html", write_html}, {".md", write_markdown}, {".csv", write_csv}, {".xml", write_junit}};
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; i < G_N_ELEMENTS(FORMATS) && extension; i++) {
    if (g_ascii_strcasecmp(extension, FORMATS[i].extension) == 0) {
      return FORMATS[i].write;
    }
  }
  return NULL;
}

bool names_report_format(const char *path) { return writer_for(path) != NULL; }

char *report_text(const char *path, const json_t *document) {
  writer *write = writer_for(path);
  if (!write) {
    return NULL;
  }
  g_autoptr(json_t) shown = presentable(document);
  GString *page = g_string_new(NULL);
  write(page, shown);
  return g_string_free(page, FALSE);
}

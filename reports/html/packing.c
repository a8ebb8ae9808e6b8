#include "reports/html/packing.h"

#include <gio/gio.h>

enum { MOST_PLAIN_BYTES = 200000 };

// Streams to memory do not fail.
static char *gzip_base64(const char *text) {
  g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
  g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
  g_output_stream_write_all(stream, text, strlen(text), NULL, NULL, NULL);
  g_output_stream_close(stream, NULL, NULL);
  GMemoryOutputStream *written = G_MEMORY_OUTPUT_STREAM(memory);
  return g_base64_encode(g_memory_output_stream_get_data(written),
                         g_memory_output_stream_get_data_size(written));
}

void append_packed(GString *page, const char *html) {
  g_autofree char *packed = strlen(html) > MOST_PLAIN_BYTES ? gzip_base64(html) : NULL;
  g_string_append_printf(page, packed ? "<div data-packed=\"%s\"></div>\n" : "%s",
                         packed ? packed : html);
}

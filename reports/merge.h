// Makes one document of several.
#pragma once

#include <jansson.h>

// A new document with the results of all, the shards of each job joined. It adds two fields:
//   runs   each distinct machine and seed
//   gaps   sentences that say why it is not complete
// A document's "file", if it has one, names it in those sentences.
json_t *documents_merge(const json_t *documents);

// Stands for a file that could not be read, so that it leaves a gap.
json_t *document_of_bad_file(const char *path, const char *cause);

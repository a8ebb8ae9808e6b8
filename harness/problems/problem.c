#include "harness/problems/problem.h"

#include "reference/vectorised.h"

const char *const PRIOR_NAMES[PRIOR_COUNT] = {"none", "same_shape", "reshaped"};
const char *const FILLER_NAMES[FILLER_COUNT] = {"low", "nan", "high", "zero"};

static void fill_from_values(const dataset_input *input, const GArray *values) {
  for (size_t start = 0; start < input->count; start += values->len) {
    input->type->encode((const double *)values->data,
                        (char *)input->elements + start * input->type->bytes,
                        MIN(values->len, input->count - start));
  }
}

VECTORISED static void count_up(const dataset_input *input, uint32_t first) {
  uint32_t *words = input->type->bytes == sizeof *words ? input->elements : NULL;
  uint16_t *halves = words ? NULL : input->elements;
  for (size_t i = 0, count = input->count; words && i < count; i++) {
    words[i] = first + (uint32_t)i;
  }
  for (size_t i = 0; halves && i < input->count; i++) {
    halves[i] = (uint16_t)(first + i);
  }
}

dataset *problem_empty_dataset(const struct problem *problem) {
  parameters params;
  g_free(operation_parse_params(problem->op, problem->params, problem->types, &params));
  return dataset_new(problem->op, problem->types, &params, &problem->extents, problem->axis,
                     problem->broadcast);
}

bool problem_broadcasts(const struct problem *problem) {
  static const uint8_t NONE[MAX_INPUTS] = {0};
  return memcmp(problem->broadcast, NONE, sizeof NONE) != 0;
}

static bool has_period(const struct problem *problem, const dataset *data) {
  return problem->period && data->lines && !problem->files[0] && !problem->values[0] &&
         !problem->is_sweep && !problem_broadcasts(problem);
}

// The most telling first, since a tensor of long lines has few.
static const char *const ASSORTED_KINDS[] = {INPUTS_FAR_FROM_0, INPUTS_MASKED, INPUTS_ORDINARY,
                                             INPUTS_PEAKED,     INPUTS_WIDE,   INPUTS_SPECIAL};
enum { ASSORTED_BLOCKS = G_N_ELEMENTS(ASSORTED_KINDS) + 1 };

static const pattern *pattern_of_block(const struct problem *problem, size_t block) {
  for (const pattern *each = problem->op->patterns; block % ASSORTED_BLOCKS && each->name; each++) {
    if (strcmp(each->kind, ASSORTED_KINDS[block % ASSORTED_BLOCKS - 1]) == 0) {
      return each;
    }
  }
  return problem->source;
}

// Generates `lines` lines from `first` on, and copies them to every period.
static void fill_block(const struct problem *problem, dataset *data, size_t first, size_t lines,
                       size_t block) {
  const shape extents = {2, {lines, data->length}};
  g_autoptr(dataset) made =
      dataset_new(problem->op, problem->types, &data->params, &extents, 1, NULL);
  dataset_generate(made, 0, pattern_of_block(problem, block),
                   problem->source ? problem->seed + block : 0);
  for (size_t i = 0; i < data->input_count; i++) {
    const dataset_input *input = &data->input[i];
    const size_t bytes = input->count * input->type->bytes;
    const size_t block_bytes = made->input[i].count * input->type->bytes;
    const size_t line_bytes = input->role.extent == EXTENT_ALONG_AXIS ? bytes : block_bytes / lines;
    for (size_t at = first * line_bytes; at < bytes; at += problem->period * line_bytes) {
      memcpy((char *)input->elements + at, made->input[i].elements, MIN(block_bytes, bytes - at));
    }
  }
}

static void fill_by_period(const struct problem *problem, dataset *data) {
  const size_t distinct = MIN(problem->period, data->lines);
  const size_t lines = problem->assorted ? MAX(problem->period / ASSORTED_BLOCKS, 1) : distinct;
  for (size_t first = 0, block = 0; first < distinct; first += lines, block++) {
    fill_block(problem, data, first, MIN(lines, distinct - first), block);
  }
}

// A whole file that already holds the elements line by line is not copied.
static void fill_from_file(const struct problem *problem, dataset *data, size_t index) {
  const tensor_file *file = problem->files[index];
  const dataset_input *input = &data->input[index];
  const shape extents = shape_at_rank(&file->extents, input->extents.rank);
  const view stored = view_of(&extents, file->order);
  if (file->type == input->type && input->count && shape_equal(&extents, &input->extents) &&
      view_is_in_line_order(&stored, data->axis)) {
    dataset_borrow_input(data, index, g_bytes_get_data(file->data, NULL));
  } else {
    tensor_file_read_window(file, problem->origin, &input->extents, data->axis, input->type,
                            input->elements);
  }
}

dataset *problem_inputs(const struct problem *problem) {
  dataset *data = problem_empty_dataset(problem);
  if (has_period(problem, data)) {
    fill_by_period(problem, data);
    return data;
  }
  size_t given = 0;
  for (; given < data->input_count; given++) {
    if (problem->files[given]) {
      fill_from_file(problem, data, given);
    } else if (problem->values[given]) {
      fill_from_values(&data->input[given], problem->values[given]);
    } else if (problem->is_sweep) {
      count_up(&data->input[given], (uint32_t)problem->first_bits);
    } else {
      break;
    }
  }
  dataset_generate(data, given, problem->source, problem->source ? problem->seed : 0);
  if (!given && problem->source && !problem->source->is_timed && problem->seed % 3) {
    dataset_spoil_dropped(data, problem->seed);
  }
  return data;
}

static const uint64_t FNV_PRIME = 0x100000001b3u;

// FNV-1a.
static void add_to_hash(uint64_t *hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    *hash = (*hash ^ ((const uint8_t *)bytes)[i]) * FNV_PRIME;
  }
}

uint64_t problem_hash(const struct problem *problem) {
  enum { HASHED_FILE_BYTES = 4096 };
  const uint64_t numbers[] = {problem->axis, problem->source ? problem->seed : 0, problem->period,
                              problem->first_bits, problem->placement.threads};
  const char *const texts[] = {problem->source ? problem->source->name : "",
                               problem->params ? problem->params : ""};
  uint64_t hash = 0xcbf29ce484222325u;
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
    hash = (hash ^ numbers[i]) * FNV_PRIME;
  }
  add_to_hash(&hash, problem->extents.extent, problem->extents.rank * sizeof(size_t));
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    add_to_hash(&hash, texts[i], strlen(texts[i]) + 1);
  }
  for (size_t i = 0; i < MAX_INPUTS && problem->files[i]; i++) {
    size_t bytes = 0;
    const void *contents = g_bytes_get_data(problem->files[i]->data, &bytes);
    add_to_hash(&hash, contents, MIN(bytes, HASHED_FILE_BYTES));
  }
  return hash;
}

struct problem problem_copy(const struct problem *problem) {
  for (size_t i = 0; i < MAX_INPUTS && problem->values[i]; i++) {
    g_array_ref(problem->values[i]);
  }
  return *problem;
}

void problem_clear(struct problem *problem) {
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    g_clear_pointer(&problem->values[i], g_array_unref);
  }
}

struct problem problem_spelt_out(const struct problem *problem, const dataset *data,
                                 size_t line_index) {
  struct problem result = *problem;
  memset(result.files, 0, sizeof result.files);
  memset(result.origin, 0, sizeof result.origin);
  result.is_sweep = false;
  result.source = NULL;
  result.period = 0;
  result.assorted = false;
  for (size_t i = 0; i < data->input_count; i++) {
    const dataset_input *input = &data->input[i];
    const size_t count =
        line_index == SIZE_MAX ? input->count : shape_extent(&input->extents, data->axis);
    const size_t start =
        line_index == SIZE_MAX ? 0 : dataset_input_line_start(data, input, line_index);
    result.values[i] = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(double)), count);
    input->type->decode((const char *)input->elements + start * input->type->bytes,
                        (double *)result.values[i]->data, count);
  }
  return result;
}

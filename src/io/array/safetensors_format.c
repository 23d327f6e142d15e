/* One tensor of a .safetensors file as a table_format. The file has the size of its header in 8
 * bytes, then that header in JSON, and then the little-endian values of each tensor. */
#include "base/numbers.h"
#include "io/array/array_format.h"
#include "io/file/file_name.h"

#include <jansson.h>
#include <string.h>

enum { PREFIX_BYTES = 8, MAX_HEADER_BYTES = 16 << 20 };

typedef struct tensor_file {
  const read_context *context;
  input_file file;
  int64_t data_offset;
  json_t *tensors; /* the header, without its metadata */
} tensor_file;

typedef struct tensor {
  const char *type;
  json_t *shape;
  json_int_t begin, end; /* byte offsets from data_offset */
} tensor;

static bool probe_safetensors(const input_file *file, const stream *stream) {
  return has_extension(file->name, ".safetensors") ||
         memcmp(stream_peek(stream) + 4, "\0\0\0\0{\"", 6) == 0;
}

static void release_json(void *json) {
  json_decref(json);
}

static centrik_status reject_header(const tensor_file *file, const char *reason) {
  return FAIL_DATA(file->context, "%s has a corrupt safetensors header: %s", file->file.name,
                   reason);
}

static centrik_status read_header(arena *scratch, tensor_file *file) {
  unsigned char prefix[PREFIX_BYTES];
  char *text = NULL;
  json_error_t error;
  if (file->file.size < PREFIX_BYTES) return reject_header(file, "the file is truncated");
  TRY(input_file_read_at(&file->file, 0, prefix, sizeof prefix, scratch->error_state));
  int64_t size = read_little_endian(prefix, 7);
  if (prefix[7] || size > file->file.size - PREFIX_BYTES)
    return reject_header(file, "the file is truncated inside it, or its size is wrong");
  if (size > MAX_HEADER_BYTES) return reject_header(file, "it is over the limit of 16 MiB");
  ALLOCATE(scratch, text, size);
  TRY(input_file_read_at(&file->file, PREFIX_BYTES, text, (size_t)size, scratch->error_state));
  file->data_offset = PREFIX_BYTES + size;
  file->tensors = json_loadb(text, (size_t)size, JSON_REJECT_DUPLICATES, &error);
  if (!file->tensors) return reject_header(file, error.text);
  TRY(arena_defer(scratch, release_json, file->tensors));
  if (!json_is_object(file->tensors)) return reject_header(file, "it is not a JSON object");
  json_object_del(file->tensors, "__metadata__");
  return CENTRIK_OK;
}

static centrik_status parse_tensor(const tensor_file *file, const char *name, tensor *tensor) {
  json_error_t error;
  if (json_unpack_ex(json_object_get(file->tensors, name), &error, 0, "{s:s, s:o, s:[II!]}",
                     "dtype", &tensor->type, "shape", &tensor->shape, "data_offsets",
                     &tensor->begin, &tensor->end))
    return reject_header(file, error.text);
  bool is_valid =
      json_is_array(tensor->shape) && tensor->begin >= 0 && tensor->begin <= tensor->end;
  return is_valid ? CENTRIK_OK : reject_header(file, "a shape or data_offsets is invalid");
}

/* Lists the names of all tensors, and checks that the last one ends where the file does. */
static centrik_status list_tensors(arena *scratch, const tensor_file *file, const char ***names) {
  ALLOCATE(scratch, *names, json_object_size(file->tensors));
  int64_t count = 0, end = 0, data_size = file->file.size - file->data_offset;
  for (void *entry = json_object_iter(file->tensors); entry;
       entry = json_object_iter_next(file->tensors, entry)) {
    tensor tensor;
    (*names)[count] = json_object_iter_key(entry);
    TRY(parse_tensor(file, (*names)[count++], &tensor));
    end = max_int64(end, tensor.end);
  }
  if (end == data_size) return CENTRIK_OK;
  return FAIL_DATA(file->context, "%s is %s: it has %lld bytes of data for tensors of %lld bytes",
                   file->file.name, end > data_size ? "truncated" : "longer than its header says",
                   (long long)data_size, (long long)end);
}

static centrik_status parse_element(const read_context *context, const char *type, array *array) {
  static const struct {
    const char *name;
    char kind;
    int size;
  } types[] = {{"F64", 'f', 8}, {"F32", 'f', 4}, {"F16", 'f', 2}, {"BF16", 'V', 2}, {"I64", 'i', 8},
               {"I32", 'i', 4}, {"I16", 'i', 2}, {"I8", 'i', 1},  {"U64", 'u', 8},  {"U32", 'u', 4},
               {"U16", 'u', 2}, {"U8", 'u', 1},  {"BOOL", 'b', 1}};
  for (int i = 0; i < COUNT_OF(types); i++) {
    if (strcmp(types[i].name, type) != 0) continue;
    array->element = (element){types[i].kind, types[i].size, is_host_big_endian()};
    return CENTRIK_OK;
  }
  return FAIL_DATA(context, "%s has the unsupported dtype '%.40s'; convert it to F16 or F32",
                   array->file.name, type);
}

static centrik_status open_tensor(const tensor_file *file, const char *name, array *array) {
  arena *arena = file->context->arena;
  tensor tensor;
  int64_t sizes[2] = {0};
  TRY(parse_tensor(file, name, &tensor));
  *array = (struct array){.file = input_file_slice(&file->file, file->data_offset + tensor.begin,
                                                   tensor.end - tensor.begin)};
  array->file.name = arena_format(arena, "the array '%.200s' of %s", name, file->file.name);
  if (!array->file.name) return CENTRIK_ERROR_MEMORY;
  TRY(parse_element(file->context, tensor.type, array));
  for (size_t i = 0; i < 2 && i < json_array_size(tensor.shape); i++) {
    json_t *size = json_array_get(tensor.shape, i);
    sizes[i] = json_is_integer(size) ? json_integer_value(size) : -1;
    if (sizes[i] < 0) return reject_header(file, "a size in a shape is not a count");
  }
  TRY(array_set_shape(arena, array, sizes, (int64_t)json_array_size(tensor.shape)));
  return array_validate(arena, array);
}

static centrik_status open_safetensors(const open_request *request, source *source) {
  const read_context *context = request->context;
  tensor_file file = {.context = context};
  const char **names = NULL;
  int64_t index = 0;
  array array;
  TRY(stream_get_seekable_file(context->arena, request->stream, &file.file));
  TRY(read_header(request->stream_arena, &file));
  TRY(list_tensors(request->stream_arena, &file, &names));
  TRY(select_named_array(context, source->file.name, names, (int64_t)json_object_size(file.tensors),
                         &index));
  TRY(open_tensor(&file, names[index], &array));
  return array_source_init(context->arena, &array, NULL, source);
}

const table_format safetensors_table_format = {.probe = probe_safetensors,
                                               .open = open_safetensors,
                                               .read_batch = array_source_read_batch,
                                               .select_range = array_source_select_range,
                                               .has_named_arrays = true};

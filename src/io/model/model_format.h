/* Definitions that the writer and the reader of model files share. */
#ifndef CENTRIK_IO_MODEL_MODEL_FORMAT_H
#define CENTRIK_IO_MODEL_MODEL_FORMAT_H

#include "io/model/model.h"

#include <jansson.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#define MODEL_FORMAT "centrik-model"
#define MODEL_VERSION 2   /* a model without a key of this version is written as version 1 */
#define MAX_MODEL_MIB 256 /* of JSON, which takes many times its size to parse */
#define MAX_MODEL_BYTES ((int64_t)MAX_MODEL_MIB << 20)

static inline const char *get_type_name(centrik_type type) {
  return type == CENTRIK_FLOAT32 ? "float32" : "float64";
}

/* Returns the CRC-32 of the centers as little-endian float64, which ties a .npy file to its
 * model. */
static inline json_int_t compute_centers_checksum(const model *model) {
  uLong checksum = 0;
  for (int64_t i = 0, count = model->k * model_get_width(model); i < count; i++) {
    uint64_t bits = 0;
    unsigned char bytes[sizeof bits];
    memcpy(&bits, &model->centers[i], sizeof bits);
    for (size_t byte = 0; byte < sizeof bits; byte++)
      bytes[byte] = (unsigned char)(bits >> 8 * byte);
    checksum = crc32(checksum, bytes, sizeof bytes);
  }
  return (json_int_t)checksum;
}

/* Under Gower's distance, categories are not one-hot encoded, and a center may lack a value. */
static inline bool is_mixed_metric(const char *metric) {
  return strcasecmp(metric, "gower") == 0;
}

#define ENCODING_REQUIREMENT                                                                       \
  "a one-hot column needs a category, and the encoded columns must not exceed 1048576"

/* Returns whether model->encoding meets ENCODING_REQUIREMENT. */
static inline bool has_valid_dictionaries(const model *model) {
  for (int64_t column = 0; column < model->columns.count; column++) {
    const centrik_dictionary *dictionary = encoding_get_dictionary(&model->encoding, column);
    int64_t width = encoding_get_width(&model->encoding, column);
    if (dictionary && (dictionary->count < 0 || width < 1 || width > CENTRIK_MAX_COLUMNS))
      return false;
  }
  return model_get_width(model) <= CENTRIK_MAX_COLUMNS;
}

static inline void release_json(void *json) {
  json_decref(json);
}

#endif

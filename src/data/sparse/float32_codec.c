#include <stdint.h>

typedef float real;
typedef int32_t mask_t;
#define CODEC_NAME float32_codec

#include "data/sparse/codec_template.h"

#include <stdint.h>

typedef double real;
typedef int64_t mask_t;
#define CODEC_NAME float64_codec

#include "data/sparse/codec_template.h"

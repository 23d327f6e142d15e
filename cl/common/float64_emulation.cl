// The basic operations of float64.cl on 64-bit integers, rounded to nearest even. They contain no
// integer division, on which Rusticl stalls, and are not inlined, which keeps compilation short.

// The value significand * 2^exponent.
typedef struct {
  ulong significand;
  int exponent;
} unpacked_t;

// Sets the lowest bit if any set bit is shifted out, so that the result rounds like the exact one.
INLINE ulong shift_right_sticky(ulong value, int distance) {
  distance = min(distance, 63);
  return value >> distance | ((value & ((1UL << distance) - 1)) != 0);
}

// Returns |a| with the significand in [2^52, 2^53), or 0.
INLINE unpacked_t unpack_f64(f64 a) {
  int biased_exponent = (int)(a >> 52) & 0x7FF;
  ulong significand = (a & ((1UL << 52) - 1)) | (ulong)(biased_exponent > 0) << 52;
  int shift = (int)clz(significand | 1) - 11;
  unpacked_t unpacked = {significand << shift, max(biased_exponent, 1) - 1075 - shift};
  return unpacked;
}

// Rounds significand * 2^exponent. A significand with a sticky bit must be at least 2^54.
static f64 pack_f64(ulong sign, ulong significand, int exponent) {
  if (significand == 0) return sign;
  int shift = (int)clz(significand);
  int biased_exponent = exponent - shift + 63 + 1023;
  if (biased_exponent >= 0x7FF) return sign | 0x7FFUL << 52;
  significand = shift_right_sticky(significand << shift, max(1 - biased_exponent, 0));
  ulong rounded = significand >> 11;
  rounded += (significand & 0x7FF) + (rounded & 1) > 0x400;
  return sign | (((ulong)max(biased_exponent - 1, 0) << 52) + rounded);
}

static f64 f64_add(f64 a, f64 b) {
  f64 major = f64_abs(a) < f64_abs(b) ? b : a, minor = a ^ b ^ major;
  if (f64_abs(minor) == 0) return f64_abs(major) ? major : a & b;
  unpacked_t x = unpack_f64(major), y = unpack_f64(minor);
  ulong aligned = shift_right_sticky(y.significand << 10, x.exponent - y.exponent);
  ulong sum = (x.significand << 10) + ((a ^ b) & F64_SIGN ? -aligned : aligned);
  return pack_f64(sum ? major & F64_SIGN : 0, sum, x.exponent - 10);
}

static f64 f64_multiply(f64 a, f64 b) {
  unpacked_t x = unpack_f64(a), y = unpack_f64(b);
  ulong left = x.significand << 11, right = y.significand << 11;
  return pack_f64((a ^ b) & F64_SIGN, mul_hi(left, right) | (left * right != 0),
                  x.exponent + y.exponent + 42);
}

// Long division, 14 bits a step. A float estimates each digit to within 1, and the exact remainder
// corrects it. b must not be 0.
static f64 f64_divide(f64 a, f64 b) {
  unpacked_t x = unpack_f64(a), y = unpack_f64(b);
  float digit_scale = 0x1p14f / (float)(uint)(y.significand >> 24);
  ulong quotient = 0, rest = x.significand;
  UNROLL
  for (int i = 0; i < 4; i++) {
    ulong digit = (uint)((float)(uint)(rest >> 24) * digit_scale);
    rest = (rest << 14) - digit * y.significand;
    if ((long)rest < 0) {
      digit--;
      rest += y.significand;
    } else if (rest >= y.significand) {
      digit++;
      rest -= y.significand;
    }
    quotient = (quotient << 14) + digit;
  }
  return pack_f64((a ^ b) & F64_SIGN, quotient | (rest != 0), x.exponent - y.exponent - 56);
}

INLINE f64 f64_from_long(long value) {
  return pack_f64(value & F64_SIGN, value < 0 ? -(ulong)value : value, 0);
}

INLINE f64 f64_from_real(float value) {
  uint bits = as_uint(value);
  int biased_exponent = bits >> 23 & 0xFF;
  return pack_f64((ulong)(bits >> 31) << 63, (bits & 0x7FFFFF) | (biased_exponent > 0) << 23,
                  max(biased_exponent, 1) - 150);
}

// Prototypes of the built-in functions that the kernels call.
//
// PoCL parses the 14,000 prototypes of opencl-c.h for every program, which takes longer than
// compiling most kernels. The host therefore defines that header's include guard there, and these
// replace it. Each function has all its standard element types, so overloads resolve as they do
// with any other driver.
//
// Kernels must compile without warnings, because PoCL 7 prints their count to stderr, whatever the
// options. It warns if one of these is called on a vector wider than a register, such as long_v.
#if IS_POCL_CPU
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define IF_FP64(...) __VA_ARGS__
#else
#define IF_FP64(...)
#endif

#define BUILTIN __attribute__((overloadable))
#define CONST_BUILTIN __attribute__((overloadable, const))

#define DECLARE_LOAD(space, scalar, vector, lanes)                                                 \
  BUILTIN __attribute__((pure)) vector vload##lanes(size_t, const space scalar *);

#define DECLARE_LOAD_AND_STORE(space, scalar, vector, lanes)                                       \
  DECLARE_LOAD(space, scalar, vector, lanes)                                                       \
  BUILTIN void vstore##lanes(vector, size_t, space scalar *);

#define DECLARE_COMPARISONS(type, bound)                                                           \
  CONST_BUILTIN type min(type, bound);                                                             \
  CONST_BUILTIN type max(type, bound);                                                             \
  CONST_BUILTIN type clamp(type, bound, bound);

#define DECLARE_VECTOR(declare_functions, scalar, lanes)                                           \
  declare_functions(scalar##lanes) DECLARE_COMPARISONS(scalar##lanes, scalar##lanes)               \
      DECLARE_COMPARISONS(scalar##lanes, scalar)                                                   \
          DECLARE_LOAD(constant, scalar, scalar##lanes, lanes)                                     \
              DECLARE_LOAD_AND_STORE(global, scalar, scalar##lanes, lanes)                         \
                  DECLARE_LOAD_AND_STORE(local, scalar, scalar##lanes, lanes)                      \
                      DECLARE_LOAD_AND_STORE(private, scalar, scalar##lanes, lanes)

#define DECLARE_TYPE(declare_functions, scalar)                                                    \
  declare_functions(scalar) DECLARE_COMPARISONS(scalar, scalar)                                    \
      DECLARE_VECTOR(declare_functions, scalar, 2) DECLARE_VECTOR(declare_functions, scalar, 4)    \
          DECLARE_VECTOR(declare_functions, scalar, 8)                                             \
              DECLARE_VECTOR(declare_functions, scalar, 16)

#define DECLARE_INTEGER_FUNCTIONS(type)                                                            \
  CONST_BUILTIN type clz(type);                                                                    \
  CONST_BUILTIN type popcount(type);                                                               \
  CONST_BUILTIN type mul_hi(type, type);

#define DECLARE_SIGNED_FUNCTIONS(type)                                                             \
  DECLARE_INTEGER_FUNCTIONS(type)                                                                  \
  CONST_BUILTIN int all(type);

#define DECLARE_REAL_FUNCTIONS(type)                                                               \
  CONST_BUILTIN type sqrt(type);                                                                   \
  CONST_BUILTIN type rsqrt(type);                                                                  \
  CONST_BUILTIN type fmin(type, type);                                                             \
  CONST_BUILTIN type fmax(type, type);                                                             \
  CONST_BUILTIN type fma(type, type, type);

#define DECLARE_ATOMICS(space, type)                                                               \
  BUILTIN type atomic_inc(volatile space type *);                                                  \
  BUILTIN type atomic_add(volatile space type *, type);                                            \
  BUILTIN type atomic_min(volatile space type *, type);                                            \
  BUILTIN type atomic_max(volatile space type *, type);

DECLARE_TYPE(DECLARE_SIGNED_FUNCTIONS, char)
DECLARE_TYPE(DECLARE_SIGNED_FUNCTIONS, short)
DECLARE_TYPE(DECLARE_SIGNED_FUNCTIONS, int)
DECLARE_TYPE(DECLARE_SIGNED_FUNCTIONS, long)
DECLARE_TYPE(DECLARE_INTEGER_FUNCTIONS, uchar)
DECLARE_TYPE(DECLARE_INTEGER_FUNCTIONS, ushort)
DECLARE_TYPE(DECLARE_INTEGER_FUNCTIONS, uint)
DECLARE_TYPE(DECLARE_INTEGER_FUNCTIONS, ulong)
DECLARE_TYPE(DECLARE_REAL_FUNCTIONS, float)
IF_FP64(DECLARE_TYPE(DECLARE_REAL_FUNCTIONS, double))
DECLARE_ATOMICS(global, int)
DECLARE_ATOMICS(global, uint)
DECLARE_ATOMICS(local, int)
DECLARE_ATOMICS(local, uint)

BUILTIN long atom_add(volatile global long *, long);
BUILTIN __attribute__((convergent)) void barrier(cl_mem_fence_flags);
BUILTIN __attribute__((pure)) float4 vload_half4(size_t, const global half *);
BUILTIN void vstore_half(float, size_t, global half *);
CONST_BUILTIN float dot(float4, float4);
CONST_BUILTIN size_t get_global_id(uint);
CONST_BUILTIN size_t get_group_id(uint);
CONST_BUILTIN size_t get_local_id(uint);
CONST_BUILTIN size_t get_num_groups(uint);
#endif

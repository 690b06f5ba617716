/* The types that kernels and the library share. Valid as C, C++11 and CUDA. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TR_BEGIN_C extern "C" {
#define TR_END_C }
#define TR_NO_THROW_TYPE noexcept
#else
#define TR_BEGIN_C
#define TR_END_C
#define TR_NO_THROW_TYPE
#endif

/* Marks a C function that both back ends compile. */
#ifdef __CUDACC__
#define TR_INLINE static __host__ __device__ __forceinline__
#else
#define TR_INLINE static inline
#endif

/* Across a call that may throw, g++ keeps floats in memory, however seldom that call is made. A kernel with
 * no such call also links without libstdc++, in half the time. A pointer's type takes TR_NO_THROW_TYPE. */
#define TR_NO_THROW __attribute__((nothrow))

/* Numbered as aclDataType and ge::DataType are, so that a cast converts between them. */
typedef enum tr_dtype {
    TR_FLOAT32 = 0,
    TR_FLOAT16 = 1,
    TR_INT8 = 2,
    TR_INT32 = 3,
    TR_UINT8 = 4,
    TR_INT16 = 6,
    TR_UINT16 = 7,
    TR_UINT32 = 8,
    TR_INT64 = 9,
    TR_UINT64 = 10,
    TR_FLOAT64 = 11,
    TR_BOOL = 12,
    TR_COMPLEX64 = 16,
    TR_COMPLEX128 = 17,
    TR_BFLOAT16 = 27,
    TR_DTYPE_NONE = 28,
    TR_INT4 = 29,
    TR_DTYPE_LIMIT = 32
} tr_dtype;

/* Bits in one element; 0 for a value that is no type. */
TR_INLINE unsigned tr_dtype_bits(tr_dtype dtype) {
    switch (dtype) {
    case TR_INT4:
        return 4;
    case TR_INT8:
    case TR_UINT8:
    case TR_BOOL:
        return 8;
    case TR_FLOAT16:
    case TR_BFLOAT16:
    case TR_INT16:
    case TR_UINT16:
        return 16;
    case TR_FLOAT32:
    case TR_INT32:
    case TR_UINT32:
        return 32;
    case TR_FLOAT64:
    case TR_INT64:
    case TR_UINT64:
    case TR_COMPLEX64:
        return 64;
    case TR_COMPLEX128:
        return 128;
    default:
        return 0;
    }
}

/* Bytes that hold `count` packed elements. */
TR_INLINE uint64_t tr_dtype_bytes(tr_dtype dtype, uint64_t count) {
    return (count * tr_dtype_bits(dtype) + 7) / 8;
}

typedef enum tr_memory {
    TR_MEMORY_UB,
    TR_MEMORY_L1,
    TR_MEMORY_L0A,
    TR_MEMORY_L0B,
    TR_MEMORY_L0C,
    TR_MEMORY_BIAS,    /* the Cube's bias table */
    TR_MEMORY_FIXPIPE, /* Fixpipe's quantisation parameters */
    TR_MEMORY_GM,
    TR_MEMORY_COUNT,
    TR_LOCAL_MEMORY_COUNT = TR_MEMORY_GM
} tr_memory;

typedef enum tr_pipe {
    TR_PIPE_S,
    TR_PIPE_V,
    TR_PIPE_M,
    TR_PIPE_MTE1,
    TR_PIPE_MTE2,
    TR_PIPE_MTE3,
    TR_PIPE_FIX,
    TR_PIPE_COUNT,
    TR_PIPE_ALL = TR_PIPE_COUNT
} tr_pipe;

typedef enum tr_core_kind {
    TR_CORE_VECTOR,
    TR_CORE_CUBE,
    TR_CORE_COUPLED /* both units in one core: 310P, 310B and 910A */
} tr_core_kind;

/* Which cores one block of a launch has. On chips with coupled cores it is always one of those. */
typedef enum tr_launch_kind {
    TR_LAUNCH_INFER, /* from what the kernel declares or, failing that, from the calls it uses */
    TR_LAUNCH_VECTOR,
    TR_LAUNCH_CUBE,
    TR_LAUNCH_MIXED_1_1,
    TR_LAUNCH_MIXED_1_2
} tr_launch_kind;

/* A place in the user's source. With line 0, `where` is a code address that is looked up when reported. */
typedef struct tr_site {
    const char *where;
    uint32_t line;
} tr_site;

enum {
    TR_BLOCK_BYTES = 32,
    TR_REPEAT_BYTES = 256,
    TR_MAX_RANK = 25 /* gert::Shape::kMaxDimNum */
};

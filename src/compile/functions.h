/* Finds the functions that a preprocessed source declares and defines, and which side each belongs to. */
#pragma once

#include "compile/preprocessed.h"

TR_BEGIN_C

/* The words by which Ascend C places a function or a variable. While a source is preprocessed, each is a
 * macro for itself. */
#define TR_PLACEMENT_WORDS                                                                                   \
    "__global__ __aicore__ __vector__ __cube__ __mix__ __host__ __host_aicore__ __gm__ __ubuf__ "            \
    "__kfc_workspace__ __simt_vf__ __simt_callee__ __simd_vf__ __simd_callee__ __launch_bounds__"

typedef enum tr_side {
    TR_SIDE_HOST,
    TR_SIDE_DEVICE,
    TR_SIDE_BOTH /* by its placement, or by being constexpr with none */
} tr_side;

typedef enum tr_vector_kind {
    TR_NO_VECTOR_FUNCTION,
    TR_FUNCTION_OF_THREADS,  /* __simt_vf__ */
    TR_FUNCTION_OF_REGISTERS /* __simd_vf__ */
} tr_vector_kind;

/* Its parts are indices of tokens. */
typedef struct tr_function {
    size_t first, name;
    size_t opening, closing; /* the parentheses of its parameters */
    size_t body, end;        /* its braces; 0 if it is only declared */
    size_t global;           /* its __global__, which makes it an entry; else 0 */
    tr_side side;
    tr_vector_kind vector_kind;
    bool is_template, is_in_template, has_initialisers, is_constexpr;
    bool is_needed_to_compile; /* it is constexpr, or its type is deduced from its body */
    tr_launch_kind kind;       /* as __vector__, __cube__ or __mix__ gives it */
    char *scope;               /* the namespaces and classes around it, as "a::b::" */
} tr_function;

typedef struct tr_source_unit {
    tr_preprocessed source;
    TR_LIST(tr_function) functions; /* in their order; not those within other functions */
} tr_source_unit;

/* Takes `text` over, as tr_preprocessed_read does. */
tr_source_unit tr_source_unit_read(char *text, const char *folder);
void tr_source_unit_free(tr_source_unit *unit);

static inline bool tr_function_is_kernel(const tr_function *function) {
    return function->global && function->body;
}

/* The caller frees it. */
char *tr_function_name(const tr_source_unit *unit, const tr_function *function);

/* Where the parameter that starts at token `first` ends: at a comma, or at the closing parenthesis. */
size_t tr_function_parameter_end(const tr_source_unit *unit, const tr_function *function, size_t first);
bool tr_function_has_parameters(const tr_source_unit *unit, const tr_function *function);

TR_END_C

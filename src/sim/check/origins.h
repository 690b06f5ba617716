/* Where values that a kernel must not rely on begin. */
#pragma once

#include "sim/check/flow.h"
#include "sim/check/state.h"

TR_BEGIN_C

typedef enum tr_origin_kind {
    TR_ORIGIN_NEVER_WRITTEN, /* local memory */
    TR_ORIGIN_BLANK_GLOBAL,  /* an output or the workspace */
    TR_ORIGIN_SLACK,
    TR_ORIGIN_FILLER,
    TR_ORIGIN_REPEATED, /* filler that repeats its burst's first element */
    TR_ORIGIN_SCRATCH,
    TR_ORIGIN_UNWRITTEN_REGISTER,
    TR_ORIGIN_REGISTER_OVERRUN,
    TR_ORIGIN_OVERRUN,     /* a read past a buffer, which has a finding of its own */
    TR_ORIGIN_STRAY,       /* a read outside a tensor and its slack, which has one too */
    TR_ORIGIN_SCALAR_READ, /* of any of the above, which has one too */
    /* The weak ones: the chip may well give the values that the kernel expects. */
    TR_ORIGIN_LEFT_OVER,    /* from the buffer's use before AllocTensor */
    TR_ORIGIN_EARLIER_TILE, /* see refills.h */
    TR_ORIGIN_CANCELLED,    /* arbitrary floats times zero, or minus themselves */
    TR_ORIGIN_ZEROED_GLOBAL
} tr_origin_kind;

/* Memory that no instruction has read yet bears one of these instead of an origin's number. */
enum {
    TR_UNREAD_BLANK = TR_BEYOND_LIMIT + 1,
    TR_UNREAD_LEFT_OVER,
    TR_UNREAD_EARLIER_TILE,
    TR_UNREAD_SLACK,
    TR_FIRST_ORIGIN
};

typedef struct tr_origin {
    tr_origin_kind kind;
    uint32_t place, core;
    uint8_t operand;
    char *memory;
    const char *hint;
    tr_site buffer_site; /* where its tensor was allocated or reserved, if it has one */
    bool is_carried;     /* a scalar read's value has been seen to be stored again */
} tr_origin;

/* Zeroed is empty. */
typedef TR_LIST(tr_origin) tr_origins;

/* The taint of values that begin at the current instruction. */
tr_taint tr_origins_taint(tr_origins *origins, const tr_checker *checker, tr_origin_kind kind,
                          const tr_touch *touch);
tr_origin *tr_origins_get(const tr_origins *origins, tr_taint taint);
/* Gives a finding its hint, and the places where the values began. */
void tr_origin_explain(const tr_origin *origin, const tr_checker *checker, tr_finding *finding);
void tr_origins_free(tr_origins *origins);

TR_END_C

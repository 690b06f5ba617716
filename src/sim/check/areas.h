/* The stretches of global memory that a launch touches, and what the checker remembers of each. */
#pragma once

#include "sim/check/image.h"
#include "sim/check/ranges.h"

TR_BEGIN_C

/* Accesses of one kind do not conflict with each other, apart from writes. */
typedef enum tr_use {
    TR_USE_WRITE,
    TR_USE_ATOMIC,
    TR_USE_READ,
    TR_USE_SCALAR_READ,
    TR_USE_COUNT
} tr_use;

typedef struct tr_area {
    tr_region region;
    uint32_t index;
    uint64_t first, end;
    uint64_t slack_end; /* `end`, unless the slack is the area's own and keeps what is stored there */
    tr_ranges latest[TR_USE_COUNT];    /* stamps */
    tr_ranges displaced[TR_USE_COUNT]; /* another core's stamp that the latest one is not ordered after */
    bool is_read_back;                 /* the launch has read bytes that it wrote itself */
    /* Outputs and the user's workspace hold nothing at the start, from this address on. `end` elsewhere. */
    uint64_t blank_from;
    const tr_image *image; /* what they held then */
    /* An input, for a block's checker. It gives up at any store there, so loads race with nothing. */
    bool is_constant;
    bool is_unrecorded; /* and nobody will ask what was loaded */
} tr_area;

/* Zeroed is empty. */
typedef struct tr_areas {
    TR_LIST(tr_area *) list;
    tr_ranges by_address;
    tr_area *recent[4];
    const tr_area *forgetful; /* one whose history grew too long, and began again */
} tr_areas;

/* Adds the launch's own tensors. With no `images`, none is taken to be blank. */
void tr_areas_begin(tr_areas *areas, const tr_launch *launch, const tr_images *images);
tr_area *tr_areas_of(tr_areas *areas, const tr_region *region);
/* The area that holds `address`, counting its slack, or NULL. */
tr_area *tr_areas_find(tr_areas *areas, tr_core *core, uint64_t address);

/* Whether bytes from `blank_from` on still hold what they did at the start. A store through a raw pointer is
 * announced by no event, and only this shows it. */
static inline bool tr_area_is_untouched(const tr_area *area, uint64_t first, uint64_t end) {
    return first >= end || tr_image_is_unchanged(area->image, first, end);
}

static inline bool tr_bytes_are_zero(uint64_t first, uint64_t end) {
    while (first < end && !*(const uint8_t *)first)
        first++;
    return first == end;
}

void tr_areas_free(tr_areas *areas);

TR_END_C

/* What outputs and the user's workspace held when a launch began.
 *
 * A store that no event announces shows only as a difference from that. It also serves to undo an attempt. */
#pragma once

#include "sim/machine/launch.h"

TR_BEGIN_C

/* Of one of the launch's regions: the part in which the kernel may rely on nothing, which may be empty. */
typedef struct tr_image {
    uint64_t first, end;
    struct tr_page_image *pages; /* NULL in an outline */
} tr_image;

typedef struct tr_images {
    tr_image *of; /* by region */
    size_t count;
    struct tr_page_image *pages;
    tr_span copies;
} tr_images;

/* Whether the region shares bytes with another of the launch's, and so holds values whatever its role. */
bool tr_region_overlaps_another(const tr_launch *launch, const tr_region *region);
/* Whether a kernel that writes to that region of the launch is at fault. */
bool tr_region_is_constant(const tr_launch *launch, const tr_region *region);

/* For a launch that changes nothing, where the memory is its own image. */
tr_images tr_images_outline(const tr_launch *launch);
tr_images tr_images_take(const tr_launch *launch);
bool tr_image_is_unchanged(const tr_image *image, uint64_t first, uint64_t end);
bool tr_image_is_zero(const tr_image *image, uint64_t first, uint64_t end);
void tr_images_restore(const tr_images *images);
/* Takes a zeroed one. */
void tr_images_free(tr_images *images);

TR_END_C

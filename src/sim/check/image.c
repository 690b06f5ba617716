#include "sim/check/image.h"

#include "base/install.h"
#include "sim/isa/copy/bytes.h"
#include "sim/machine/shares.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE_BYTES = 16384,
    PATTERN_BYTES = 8,
    PAGES_IN_SHARE = 16,
    MOST_CACHED_PAGES = 256,
    HUGE_PAGE_BYTES = 2 << 20
};

/* Memory that nothing has written is nearly always one pattern repeated, which needs no copy. */
typedef struct tr_page_image {
    uint8_t *original, *copy;
    uint32_t bytes;
    uint8_t pattern[PATTERN_BYTES];
} page_image;

/* Having the system clear fresh pages takes longer than many a launch, so the last room for copies is kept.
 * It starts with its length. The system may take the other pages back whenever it needs them. */
static uint8_t *_Atomic spare_room;

static void unmap(uint8_t *room) {
    if (room)
        munmap(room, *(const size_t *)room);
}

static tr_span take_room(size_t bytes) {
    uint8_t *room = atomic_exchange(&spare_room, NULL);
    bytes = tr_round_up(bytes + PAGE_BYTES, HUGE_PAGE_BYTES);
    if (!room || *(const size_t *)room < bytes) {
        unmap(room);
        room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (room == MAP_FAILED)
            tr_out_of_memory();
        if (bytes > HUGE_PAGE_BYTES)
            madvise(room, bytes, MADV_HUGEPAGE);
        *(size_t *)room = bytes;
    }
    return (tr_span){room + PAGE_BYTES, room + bytes};
}

static void give_back(tr_span copies) {
    uint8_t *room = copies.first - PAGE_BYTES, *rest = room + 4 * HUGE_PAGE_BYTES;
    if (rest < copies.end)
        madvise(rest, (size_t)(copies.end - rest), MADV_FREE);
    unmap(atomic_exchange(&spare_room, room));
}

bool tr_region_overlaps_another(const tr_launch *launch, const tr_region *region) {
    for (const tr_region *other = launch->regions; other < launch->regions + launch->region_count; other++)
        if (other != region && other->bytes && other->address < region->address + region->bytes &&
            region->address < other->address + other->bytes)
            return true;
    return false;
}

bool tr_region_is_constant(const tr_launch *launch, const tr_region *region) {
    return (region->role == TR_REGION_INPUT || region->role == TR_REGION_TILING) &&
           !tr_region_overlaps_another(launch, region);
}

static tr_image blank_part(const tr_launch *launch, const tr_region *region) {
    uint64_t first = (uintptr_t)region->address, end = first + region->bytes;
    if ((region->role != TR_REGION_OUTPUT && region->role != TR_REGION_WORKSPACE) ||
        tr_region_overlaps_another(launch, region))
        return (tr_image){end, end};
    uint64_t reserved = region->address == launch->workspace ? launch->system_workspace_bytes : 0;
    return (tr_image){TR_MIN(first + reserved, end), end};
}

static size_t page_count(const tr_image *image) {
    return tr_ceil_div(image->end - image->first, PAGE_BYTES);
}

typedef struct taking {
    const tr_images *images;
    size_t pages;
    tr_shares shares; /* as a launch's cores are shared out, so that each thread is left with its own part */
} taking;

static void take_shares(void *context, unsigned thread) {
    taking *self = context;
    for (uint32_t first; tr_shares_take(&self->shares, thread, &first);) {
        for (size_t i = first; i < TR_MIN(first + PAGES_IN_SHARE, self->pages); i++) {
            page_image *page = &self->images->pages[i];
            if (page->bytes >= PATTERN_BYTES &&
                memcmp(page->original, page->original + PATTERN_BYTES, page->bytes - PATTERN_BYTES) == 0) {
                memcpy(page->pattern, page->original, PATTERN_BYTES);
            } else {
                page->copy = self->images->copies.first + i * PAGE_BYTES;
                tr_isa_store_mover(self->pages > MOST_CACHED_PAGES)(page->copy, page->original, page->bytes);
            }
        }
    }
    tr_isa_bytes.fence();
}

tr_images tr_images_outline(const tr_launch *launch) {
    tr_images images = {tr_alloc(launch->region_count, sizeof *images.of), launch->region_count};
    for (size_t i = 0; i < images.count; i++)
        images.of[i] = blank_part(launch, &launch->regions[i]);
    return images;
}

tr_images tr_images_take(const tr_launch *launch) {
    tr_images images = tr_images_outline(launch);
    taking work = {&images};
    for (size_t i = 0; i < images.count; i++)
        work.pages += page_count(&images.of[i]);
    if (!work.pages)
        return images;
    page_image *page = images.pages = tr_alloc(work.pages, sizeof *page);
    for (tr_image *image = images.of; image < images.of + images.count; image++) {
        image->pages = page;
        for (uint64_t first = image->first; first < image->end; first += PAGE_BYTES)
            *page++ =
                (page_image){(uint8_t *)first, .bytes = (uint32_t)TR_MIN(PAGE_BYTES, image->end - first)};
    }
    images.copies = take_room(work.pages * PAGE_BYTES);
    unsigned threads = launch->threads ? launch->threads : tr_host_cpus();
    uint32_t pages = (uint32_t)tr_round_up(work.pages, PAGES_IN_SHARE);
    threads = TR_MIN(TR_MIN(threads, pages / PAGES_IN_SHARE), TR_MOST_SHARES);
    struct tr_share room[TR_MOST_SHARES];
    tr_shares_deal(&work.shares, room, threads, pages, PAGES_IN_SHARE);
    tr_workers_run(take_shares, &work, threads - 1);
    return images;
}

static uint8_t byte_of(const page_image *page, uint64_t offset) {
    return page->copy ? page->copy[offset] : page->pattern[offset % PATTERN_BYTES];
}

static bool is_unchanged(const page_image *page, uint64_t first, uint64_t end) {
    if (page->copy)
        return memcmp(page->original + first, page->copy + first, end - first) == 0;
    uint64_t head_end = TR_MIN(end, first + PATTERN_BYTES);
    for (uint64_t offset = first; offset < head_end; offset++)
        if (page->original[offset] != byte_of(page, offset))
            return false;
    return memcmp(page->original + first, page->original + head_end, end - head_end) == 0;
}

bool tr_image_is_unchanged(const tr_image *image, uint64_t first, uint64_t end) {
    if (!image->pages)
        return true;
    for (uint64_t offset = first - image->first, bytes; offset < end - image->first; offset += bytes) {
        bytes = TR_MIN(PAGE_BYTES - offset % PAGE_BYTES, end - image->first - offset);
        if (!is_unchanged(&image->pages[offset / PAGE_BYTES], offset % PAGE_BYTES,
                          offset % PAGE_BYTES + bytes))
            return false;
    }
    return true;
}

bool tr_image_is_zero(const tr_image *image, uint64_t first, uint64_t end) {
    for (uint64_t offset = first - image->first; offset < end - image->first; offset++)
        if (image->pages ? byte_of(&image->pages[offset / PAGE_BYTES], offset % PAGE_BYTES)
                         : *(const uint8_t *)(image->first + offset))
            return false;
    return true;
}

static void restore(const page_image *page) {
    if (page->copy) {
        memcpy(page->original, page->copy, page->bytes);
        return;
    }
    memcpy(page->original, page->pattern, PATTERN_BYTES);
    for (size_t done = PATTERN_BYTES; done < page->bytes; done *= 2)
        memcpy(page->original + done, page->original, TR_MIN(done, page->bytes - done));
}

void tr_images_restore(const tr_images *images) {
    for (const tr_image *image = images->of; image < images->of + images->count; image++)
        for (size_t i = 0; i < page_count(image); i++)
            if (!is_unchanged(&image->pages[i], 0, image->pages[i].bytes))
                restore(&image->pages[i]);
}

void tr_images_free(tr_images *images) {
    if (images->copies.first)
        give_back(images->copies);
    free(images->pages);
    free(images->of);
    *images = (tr_images){0};
}

/* Copies between global memory and local ones. */
#pragma once

#include "base/alloc.h"
#include "sim/isa/copy/bytes.h"
#include "sim/simd/kernels/map.h"

enum {
    PREFETCH_BYTES = 2048, /* what the host's memory delivers during its latency */
    LINE = TR_HOST_LINE_BYTES,
    REPEAT_LINES = TR_REPEAT_BYTES / LINE
};

VECTOR void copy_vectors(uint8_t *destination, const uint8_t *source, size_t bytes, bool streams) {
#pragma GCC unroll 16
    for (size_t i = 0; i < bytes; i += VECTOR_BYTES)
        (streams ? store_streaming : store)(destination + i, load(source + i));
}

typedef uint8_t half_line __attribute__((vector_size(32), aligned(1), may_alias));

/* Less than a line, as two pieces that may overlap. */
VECTOR void copy_part_of_line(uint8_t *destination, const uint8_t *source, size_t bytes) {
    if (bytes >= 32) {
        *(half_line *)destination = *(const half_line *)source;
        *(half_line *)(destination + bytes - 32) = *(const half_line *)(source + bytes - 32);
    } else if (bytes >= 16) {
        memcpy(destination, source, 16);
        memcpy(destination + bytes - 16, source + bytes - 16, 16);
    } else {
        for (size_t i = 0; i < bytes; i++)
            destination[i] = source[i];
    }
}

/* Where a load should prefetch. What lies after a row is wanted only if that follows a recent one. */
VECTOR uintptr_t ahead_of(const uint8_t *source, size_t bytes) {
    return (uintptr_t)source + (tr_read_ahead_continues_walk(source, bytes) ? PREFETCH_BYTES : 0);
}

VECTOR void copy_lines(uint8_t *destination, const uint8_t *source, size_t lines, uintptr_t ahead) {
#pragma GCC unroll 4
    for (size_t i = 0; i < lines * LINE; i += LINE) {
        __builtin_prefetch((const void *)(ahead + i));
        copy_vectors(destination + i, source + i, LINE, false);
    }
}

static __attribute__((noinline)) void load_any_bytes(uint8_t *destination, const uint8_t *source,
                                                     size_t bytes) {
    size_t done = 0;
    uintptr_t ahead = ahead_of(source, bytes);
    for (; bytes - done >= PREFETCH_BYTES + TR_REPEAT_BYTES; done += TR_REPEAT_BYTES)
        copy_lines(destination + done, source + done, REPEAT_LINES,
                   (uintptr_t)source + done + PREFETCH_BYTES);
    for (; bytes - done >= TR_REPEAT_BYTES; done += TR_REPEAT_BYTES)
        copy_lines(destination + done, source + done, REPEAT_LINES, ahead + done);
    for (; bytes - done >= LINE; done += LINE)
        copy_lines(destination + done, source + done, 1, ahead + done);
    copy_part_of_line(destination + done, source + done, bytes - done);
    if (bytes >= TR_READ_AHEAD_LEAST_BYTES)
        tr_read_ahead_note_load(source, bytes);
}

/* A small tile is most often a few whole repeats. */
static void load_bytes(uint8_t *destination, const uint8_t *source, size_t bytes) {
    if (bytes % TR_REPEAT_BYTES || bytes >= TR_READ_AHEAD_LEAST_BYTES) {
        load_any_bytes(destination, source, bytes);
        return;
    }
    uintptr_t ahead = ahead_of(source, bytes);
    for (size_t done = 0; done < bytes; done += TR_REPEAT_BYTES)
        copy_lines(destination + done, source + done, REPEAT_LINES, ahead + done);
}

/* Only whole lines are streamed: a part of one would go to memory as a slow read, merge and write. */
static __attribute__((noinline)) void stream_any_bytes(uint8_t *destination, const uint8_t *source,
                                                       size_t bytes) {
    const uint8_t *end = source + bytes;
    size_t head = TR_MIN(-(uintptr_t)destination % LINE, bytes);
    if (head)
        copy_part_of_line(destination, source, head);
    destination += head, source += head;
    if (bytes >= TR_READ_AHEAD_LEAST_BYTES / 2) {
        /* With a turn for each line, this loop alone can fetch all that one cheap instruction will load. */
        size_t lines = (bytes - head) / LINE;
        tr_read_ahead ahead = tr_read_ahead_for(source, lines, 1);
#pragma GCC unroll 2
        for (; lines; lines--, source += LINE, destination += LINE) {
            tr_read_ahead_turn(&ahead);
            copy_vectors(destination, source, LINE, true);
        }
    }
    for (; end - source >= LINE; source += LINE, destination += LINE)
        copy_vectors(destination, source, LINE, true);
    if (source == end)
        return;
    copy_part_of_line(destination, source, (size_t)(end - source));
    /* Later tiles will end within a line too, which must be in the cache by then. */
    __builtin_prefetch((const void *)((uintptr_t)destination + 4 * bytes), 1);
}

/* Of a single repeat, so much is in parts of lines that streaming the rest does not pay. */
static void stream_bytes(uint8_t *destination, const uint8_t *source, size_t bytes) {
    if (bytes == TR_REPEAT_BYTES)
        copy_lines(destination, source, REPEAT_LINES, (uintptr_t)destination + PREFETCH_BYTES);
    else
        stream_any_bytes(destination, source, bytes);
}

static void relay_bytes(uint8_t *destination, const uint8_t *source, size_t bytes, const uint8_t *later,
                        bool streams) {
    size_t done = TR_MIN(-(uintptr_t)destination % LINE, bytes), end = bytes - (bytes - done) % LINE;
    copy_part_of_line(destination, source, done);
    if (streams) {
#pragma GCC unroll 4
        for (; done < end; done += LINE) {
            __builtin_prefetch((const void *)((uintptr_t)later + done));
            copy_vectors(destination + done, source + done, LINE, true);
        }
    } else {
        copy_lines(destination + done, source + done, (end - done) / LINE, (uintptr_t)later + done);
    }
    copy_part_of_line(destination + end, source + end, bytes - end);
}

/* One block over and over is a row's scalar on its way to a loop, which loads whole vectors. */
static void move_blocks(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step, size_t count) {
#if VECTOR_BYTES == 2 * 32
    if (!from_step && to_step == TR_BLOCK_BYTES && count == TR_REPEAT_BYTES / TR_BLOCK_BYTES) {
        typedef uint64_t block __attribute__((vector_size(32), aligned(1), may_alias));
        block one = *(const block *)from;
        for (size_t i = 0; i < TR_REPEAT_BYTES; i += VECTOR_BYTES)
            store(to + i, (floats)__builtin_shufflevector(one, one, 0, 1, 2, 3, 0, 1, 2, 3));
        return;
    }
#endif
    tr_isa_move_blocks(to, to_step, from, from_step, count);
}

static void fence(void) {
    finish_streaming();
}

static void install_copies(void) {
    tr_isa_bytes =
        (tr_byte_movers){load_bytes, tr_isa_bytes.store, stream_bytes, fence, move_blocks, relay_bytes};
}

/* A core's trail is a digest of its routine events, and of the instructions whose effects follow from their
 * records (repeats.h). A subscriber that only compares cores reads it at the other events. If it wants no
 * routine ones, the core need not describe those instructions either, but for what they touch in global
 * memory. Scalar accesses are there too, a streak at a time (streaks.h). */
#pragma once

#include "sim/machine/event.h"

TR_BEGIN_C

enum {
    TR_ROUTINE_EVENTS = TR_EVENT_BIT(TR_EVENT_SET_FLAG) | TR_EVENT_BIT(TR_EVENT_WAIT_FLAG) |
                        TR_EVENT_BIT(TR_EVENT_PIPE_BARRIER) | TR_EVENT_BIT(TR_EVENT_READ_REGISTER) |
                        TR_EVENT_BIT(TR_EVENT_SET_REGISTER) | TR_EVENT_BIT(TR_EVENT_PIPE_OPEN) |
                        TR_EVENT_BIT(TR_EVENT_PIPE_CLOSE) | TR_EVENT_BIT(TR_EVENT_RESERVE) |
                        TR_EVENT_BIT(TR_EVENT_RETIRE) | TR_EVENT_BIT(TR_EVENT_ALLOCATE) |
                        TR_EVENT_BIT(TR_EVENT_FREE) | TR_EVENT_BIT(TR_EVENT_ENQUEUE)
};

/* The two halves of a product depend on every bit of both factors. The constants keep a factor from being 0.
 */
static inline uint64_t tr_mix(uint64_t digest, uint64_t one, uint64_t other) {
    unsigned __int128 product = (unsigned __int128)(digest ^ one ^ UINT64_C(0x9e3779b97f4a7c15)) *
                                (other ^ UINT64_C(0xd1b54a32d192ed03));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t tr_mix_site(tr_site site, uint64_t what) {
    return tr_mix(0, (uintptr_t)site.where, site.line | what << 32);
}

/* All that a routine event says. Local addresses count from `local_start`. */
__attribute__((always_inline)) static inline uint64_t tr_trail_extended(uint64_t trail, const tr_event *event,
                                                                        uintptr_t local_start) {
    uint64_t own = 0, small = 0;
    const tr_buffer *buffer = event->buffer.state;
    switch (event->kind) {
    case TR_EVENT_SET_FLAG:
    case TR_EVENT_WAIT_FLAG:
        own = event->flag.from | event->flag.to << 4 | event->flag.by_queue << 8 | event->flag.is_kept << 9 |
              event->flag.channel << 10 | (uint64_t)(uint32_t)event->flag.id << 32;
        break;
    case TR_EVENT_ALLOCATE:
    case TR_EVENT_FREE:
    case TR_EVENT_ENQUEUE:
    case TR_EVENT_RETIRE:
        own = event->buffer.given | (uint64_t)buffer->handle << 32;
        small = buffer->state.phase | event->buffer.queue_full << 8 | event->buffer.foreign << 9;
        break;
    case TR_EVENT_RESERVE:
        own =
            tr_mix(tr_mix(buffer->pool, ((uintptr_t)buffer->span.first - local_start) << 32,
                          (uint64_t)(buffer->span.end - buffer->span.first)),
                   buffer->handle,
                   buffer->memory | buffer->producer << 8 | buffer->consumer << 16 | buffer->is_plain << 24);
        break;
    case TR_EVENT_PIPE_BARRIER:
        own = event->pipe;
        break;
    case TR_EVENT_READ_REGISTER:
    case TR_EVENT_SET_REGISTER:
        own = event->register_name;
        break;
    default:
        break;
    }
    return tr_mix(trail, own, tr_mix_site(event->site, event->kind | small << 8));
}

static inline bool tr_instruction_is_global(const tr_instruction *record) {
    bool is_global = false;
    for (unsigned i = 0; i < record->operand_count; i++)
        is_global |= record->operand[i].memory == TR_MEMORY_GM;
    return is_global;
}

/* Whether the trail says all that the event does. */
static inline bool tr_trail_covers(const tr_event *event) {
    return event->kind == TR_EVENT_INSTRUCTION
               ? event->instruction.is_in_trail && !tr_instruction_is_global(event->instruction.record)
               : (TR_EVENT_BIT(event->kind) & TR_ROUTINE_EVENTS) != 0;
}

void tr_core_keep_trail(tr_core *core, bool keeps);
uint64_t tr_core_trail(const tr_core *core);

TR_END_C

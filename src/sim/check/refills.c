#include "sim/check/refills.h"

static bool is_unmanaged_load(const tr_checker *checker, const tr_touch *write) {
    const tr_touch *source = checker->step.touches.items;
    if (write->access->pipe != TR_PIPE_MTE2 || !source->is_global || write != source + 1)
        return false;
    const tr_buffer *buffer = tr_core_buffer(checker->core->machine, write->operand->buffer);
    return !buffer || buffer->is_plain;
}

/* Work in place leaves the values those of the same tile. */
static bool is_in_place(const tr_step *step, const tr_touch *write) {
    TR_EACH_TOUCH(touch, step)
        if (touch->reads && touch->first == write->first)
            return true;
    return false;
}

tr_fill tr_refills_follow(tr_refills *refills, tr_checker *checker) {
    tr_fill outdated = {0};
    TR_EACH_TOUCH(touch, &checker->step) {
        if (!touch->writes || touch->is_global)
            continue;
        for (size_t i = refills->count; i-- > 0;) {
            tr_fill *fill = &refills->fills[i];
            if (touch->end <= fill->first || touch->first >= fill->end || is_in_place(&checker->step, touch))
                continue;
            if (fill->place == checker->place && fill->first == touch->first &&
                touch->bytes < fill->end - fill->first)
                outdated = *fill;
            checker->has_leant |= touch->access->flags & TR_ACCESS_LOOSE;
            *fill = refills->fills[--refills->count];
        }
        if (refills->count < TR_LENGTH(refills->fills) && touch->bytes == touch->end - touch->first &&
            is_unmanaged_load(checker, touch))
            refills->fills[refills->count++] = (tr_fill){checker->place, touch->first, touch->end};
    }
    return outdated;
}

#include "sim/check/origins.h"

#include "sim/check/wording.h"

static const char filler_hint[] =
    "each burst takes whole 32-byte blocks in local memory: step from row to row by the padded length, and "
    "leave the padding out of the count or set it with isPad and rightPadding";

static const struct {
    const char *before_memory, *after_memory, *hint;
} words[] = {
    [TR_ORIGIN_NEVER_WRITTEN] =
        {"reads bytes of", " that nothing has written",
         "local memory starts as garbage: fill it first, with Duplicate for example, or "
         "lower the count to what was filled"},
    [TR_ORIGIN_BLANK_GLOBAL] =
        {"reads bytes of", " that nothing has written",
         "outputs and the workspace start as garbage: write them first, with a SyncAll before "
         "another core reads or adds to them"},
    [TR_ORIGIN_SLACK] = {"reads past the end of", "",
                         "leave the elements past the tensor's end out of the count"},
    [TR_ORIGIN_FILLER] = {"fills the rest of a block in", " with arbitrary values", filler_hint},
    [TR_ORIGIN_REPEATED] = {"fills the rest of a block in", " with copies of the burst's first element",
                            filler_hint},
    [TR_ORIGIN_SCRATCH] =
        {"leaves arbitrary values in", "",
         "keep data out of a call's scratch, and use only the part of its result that is documented"},
    [TR_ORIGIN_UNWRITTEN_REGISTER] = {"writes", " from a register or mask that nothing has written",
                                      "give it a value first, with Duplicate or CreateMask for example"},
    [TR_ORIGIN_REGISTER_OVERRUN] = {"writes", " from lanes that were loaded past the end of a buffer",
                                    "turn those lanes off with UpdateMask, or make the buffer longer"},
    [TR_ORIGIN_OVERRUN] = {"reads past the end of", "",
                           "lower the count or offset, or make the buffer longer"},
    [TR_ORIGIN_STRAY] = {"reads outside", "", "leave the elements outside the tensor out of the count"},
    [TR_ORIGIN_SCALAR_READ] = {"reads them from", "", "write them first"},
    [TR_ORIGIN_LEFT_OVER] =
        {"reads bytes of", " that are left over from before AllocTensor",
         "a tensor's contents end with FreeTensor: fill it again, or keep lasting data in a TBuf"},
    [TR_ORIGIN_EARLIER_TILE] = {"reads bytes of", " that are left over from an earlier, longer tile",
                                "the last tile fills only part of its buffer: clear the rest, or lower the "
                                "count to what was copied"},
    [TR_ORIGIN_CANCELLED] = {"cancels garbage in", ", which gives NaN if that is Inf or NaN",
                             "zero the tensor with Duplicate"},
    [TR_ORIGIN_ZEROED_GLOBAL] = {"reads bytes of", " that only happened to be zero at the launch",
                                 "zero them in the kernel, or register the output with InitValue(0)"},
};

static tr_origin new_origin(const tr_checker *checker, tr_origin_kind kind, const tr_touch *touch) {
    tr_origin origin = {kind,
                        checker->place,
                        checker->core_index,
                        touch->access->operand,
                        .memory = tr_check_name_memory(checker, touch),
                        .hint = words[kind].hint};
    const tr_access *access = touch->access;
    if (!touch->is_global && access->pipe == TR_PIPE_MTE3 && access->outer.count > 1 &&
        access->bytes % TR_BLOCK_BYTES)
        origin.hint = "each burst starts on a new 32-byte block of local memory: copy values that are packed "
                      "there in one burst";
    const tr_buffer *buffer = tr_core_buffer(checker->core->machine, touch->operand->buffer);
    if (buffer)
        origin.buffer_site =
            buffer->state.phase > TR_BUFFER_IDLE ? buffer->state.allocated_at : buffer->reserved_at;
    return origin;
}

tr_taint tr_origins_taint(tr_origins *origins, const tr_checker *checker, tr_origin_kind kind,
                          const tr_touch *touch) {
    size_t index = 0;
    for (; index < origins->count; index++) {
        const tr_origin *known = &origins->items[index];
        if (known->place == checker->place && known->kind == kind && known->operand == touch->access->operand)
            break;
    }
    if (index == origins->count)
        *TR_APPEND(origins) = new_origin(checker, kind, touch);
    return (tr_taint){TR_FIRST_ORIGIN + (uint32_t)index, .is_weak = kind >= TR_ORIGIN_LEFT_OVER};
}

tr_origin *tr_origins_get(const tr_origins *origins, tr_taint taint) {
    return &origins->items[taint.origin - TR_FIRST_ORIGIN];
}

void tr_origin_explain(const tr_origin *origin, const tr_checker *checker, tr_finding *finding) {
    finding->hint = tr_strdup(origin->hint);
    tr_check_relate(checker, finding, origin->place, origin->core,
                    tr_format("they begin here, where %s %s %s%s",
                              tr_check_place(checker, origin->place)->call, words[origin->kind].before_memory,
                              origin->memory, words[origin->kind].after_memory));
    if (origin->buffer_site.where)
        tr_finding_relate(finding, origin->buffer_site, checker->cores[origin->core].number,
                          tr_strdup("that buffer comes from here"));
}

void tr_origins_free(tr_origins *origins) {
    for (size_t i = 0; i < origins->count; i++)
        free(origins->items[i].memory);
    free(origins->items);
}

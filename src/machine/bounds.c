#include "machine/bounds.h"

#include "isa/copy/atomic.h"
#include "machine/run.h"
#include "toprope/copy.h"

#include <inttypes.h>
#include <string.h>

static int64_t offset_in(const tr_region *region, const void *address) {
    return (int64_t)((uintptr_t)address - (uintptr_t)region->address);
}

/* Of tensors that overlap or adjoin, the one that reaches furthest. */
bool tr_core_region(tr_core *core, const void *address, tr_region *found) {
    const tr_launch *launch = core->run->plan.launch;
    const tr_region *best = NULL;
    for (size_t i = 0; i < launch->region_count; i++) {
        const tr_region *region = &launch->regions[i];
        if (region->address && tr_region_holds(region, address) &&
            (!best || region->address + region->bytes > best->address + best->bytes))
            best = region;
    }
    if (best) {
        *found = *best;
        return true;
    }
    for (const tr_region *region = core->recent; region < core->recent + TR_RECENT_REGIONS; region++) {
        if (region->address && tr_region_holds(region, address)) {
            *found = *region;
            return true;
        }
    }
    if (!tr_global_find(address, found))
        return false;
    core->recent[core->next_recent++ % TR_RECENT_REGIONS] = *found;
    return true;
}

const tr_region *tr_bounds_find_region(tr_core *core, const uint8_t *address) {
    tr_region region;
    uint32_t remembered = core->next_recent;
    if (!tr_core_region(core, address, &region) || offset_in(&region, address) >= (int64_t)region.bytes)
        return NULL;
    if (core->next_recent == remembered)
        core->recent[core->next_recent++ % TR_RECENT_REGIONS] = region;
    return &core->recent[(core->next_recent - 1) % TR_RECENT_REGIONS];
}

uint64_t tr_kernel_direct_bytes(const volatile void *address) {
    tr_core *core = tr_current_core;
    return !core || core->events ? 0 : tr_bounds_global_bytes(core, (const uint8_t *)address);
}

static const char *verb(const tr_access *access) {
    return access->flags & TR_ACCESS_WRITE ? "writes" : access->flags ? "reads" : "touches";
}

static uint64_t distance(const tr_region *region, const uint8_t *address) {
    int64_t offset = offset_in(region, address);
    return offset < 0 ? -(uint64_t)offset : (uint64_t)offset - TR_MIN((uint64_t)offset, region->bytes);
}

static bool nearest_region(const tr_core *core, const uint8_t *address, tr_region *nearest) {
    const tr_launch *launch = core->run->plan.launch;
    bool found = tr_global_nearest(address, nearest);
    for (size_t i = 0; i < launch->region_count; i++) {
        if (!found || distance(&launch->regions[i], address) <= distance(nearest, address))
            *nearest = launch->regions[i];
        found = true;
    }
    return found && distance(nearest, address) < (1ull << 36);
}

static char *describe_global(const tr_instruction_row *row, const tr_access *access, tr_span hull,
                             const tr_region *region) {
    TR_AUTO_FREE char *what =
        region->name ? tr_format("'%s', which has", region->name) : tr_strdup("an allocation of");
    return tr_format("%s %s bytes %" PRId64 " to %" PRId64 " of %s %" PRIu64 " bytes", row->name,
                     verb(access), offset_in(region, hull.first), offset_in(region, hull.end) - 1, what,
                     region->bytes);
}

static _Noreturn void fault_outside_allocation(tr_core *core, const tr_instruction_row *row,
                                               const tr_access *access, tr_span hull) {
    tr_region region;
    if (nearest_region(core, hull.first, &region)) {
        char *message = describe_global(row, access, hull, &region);
        tr_core_fault(core, TR_RULE_GLOBAL_BOUNDS, "%s", message)->hint =
            tr_strdup("check this core's offset, and shorten the last tile to the elements that are left");
        free(message);
    } else {
        tr_core_fault(core, TR_RULE_GLOBAL_BOUNDS, "%s %s address %#tx, which is in no device allocation",
                      row->name, verb(access), (ptrdiff_t)hull.first)
            ->hint = tr_strdup(hull.first ? "a kernel can only reach memory from aclrtMalloc or GmAlloc"
                                          : "call SetGlobalBuffer first, with an address that is not null");
    }
    tr_core_stop(core);
}

/* Whether it reaches into borrowed slack. */
static bool enforce_global(tr_core *core, const tr_instruction_row *row, const tr_access *access,
                           tr_span hull) {
    uint64_t bytes = (uintptr_t)hull.end - (uintptr_t)hull.first;
    if (bytes <= tr_bounds_global_bytes(core, hull.first))
        return false;
    tr_region region;
    if (!tr_core_region(core, hull.first, &region) || hull.end < hull.first ||
        !tr_region_holds(&region, hull.end - 1))
        fault_outside_allocation(core, row, access, hull);
    if (hull.end <= region.address + region.bytes) /* it began in a shorter tensor that overlaps this one */
        return false;
    tr_finding *finding = core->run->bounds_are_judged
                              ? NULL
                              : tr_core_finding(core, TR_RULE_GLOBAL_BOUNDS, TR_WARNING, core->site);
    if (finding) {
        finding->message = describe_global(row, access, hull, &region);
        finding->hint = tr_strdup(
            "this relies on the spare bytes that aclrtMalloc adds; DataCopyPad moves an exact length");
    }
    return region.borrowed;
}

static void warn_outside_buffer(tr_core *core, const tr_instruction_row *row, const tr_buffer *buffer,
                                const tr_access *access, tr_span hull) {
    tr_finding *finding = tr_core_finding(core, TR_RULE_LOCAL_BOUNDS, TR_WARNING, core->site);
    if (!finding)
        return;
    finding->message = tr_format("%s %s bytes %td to %td of a buffer of %td bytes", row->name, verb(access),
                                 hull.first - buffer->span.first, hull.end - 1 - buffer->span.first,
                                 buffer->span.end - buffer->span.first);
    finding->hint =
        tr_strdup("the chip would reach into the next buffer; --check says whether that does harm");
    tr_finding_relate(finding, buffer->reserved_at, finding->core, tr_strdup("the buffer is reserved here"));
}

static void enforce_local(tr_core *core, const tr_instruction_row *row, const tr_operand *operand,
                          const tr_access *access, tr_span hull) {
    tr_span memory = core->unit.memory[operand->memory];
    if (hull.first < memory.first || hull.end > memory.end || hull.end < hull.first) {
        if ((uintptr_t)hull.first + INT32_MAX < UINT32_MAX)
            tr_core_fault(core, TR_RULE_LOCAL_BOUNDS, "%s %s a LocalTensor that was never given memory",
                          row->name, verb(access))
                ->hint = tr_strdup("get it from AllocTensor, DeQue or TBuf::Get first");
        else
            tr_core_fault(core, TR_RULE_LOCAL_BOUNDS,
                          "%s %s bytes %td to %td of %s, which has %td bytes on %s", row->name, verb(access),
                          hull.first - memory.first, hull.end - 1 - memory.first,
                          tr_memory_name(operand->memory), memory.end - memory.first, core->unit.soc->name)
                ->hint =
                tr_strdup("check the offset, count and strides against the buffer's length in InitBuffer");
        tr_core_stop(core);
    }
    tr_core_fill(core, operand->memory, (uint64_t)(hull.end - memory.first));
    const tr_buffer *buffer = core->run->bounds_are_judged ? NULL : tr_core_buffer(core, operand->buffer);
    if (buffer && buffer->slot.state != TR_BUFFER_RETIRED &&
        (hull.first < buffer->span.first || hull.end > buffer->span.end))
        warn_outside_buffer(core, row, buffer, access, hull);
}

unsigned tr_bounds_enforce(tr_core *core, const tr_instruction_row *row, const tr_instruction *instruction) {
    unsigned clipped = 0;
    for (size_t i = 0; i < core->effects.accesses.count; i++) {
        const tr_access *access = &core->effects.accesses.items[i];
        const tr_operand *operand = &instruction->operand[access->operand];
        tr_span hull = tr_access_hull(access, operand->dtype);
        if (hull.first == hull.end)
            continue;
        if (operand->memory != TR_MEMORY_GM)
            enforce_local(core, row, operand, access, hull);
        else if (enforce_global(core, row, access, hull))
            clipped |= 1u << access->operand;
    }
    return clipped;
}

typedef struct stand_in {
    uint8_t *first, *real_end; /* of the operand's accesses, and of its tensor */
    uint8_t *copy;
} stand_in;

static uint64_t real_bytes(const stand_in *in, const uint8_t *first, uint64_t bytes) {
    return first < in->real_end ? TR_MIN(bytes, (uint64_t)(in->real_end - first)) : 0;
}

static void copy_in(void *context, uint8_t *first, uint64_t bytes) {
    const stand_in *in = context;
    uint64_t real = real_bytes(in, first, bytes);
    memcpy(in->copy + (first - in->first), first, real);
    memset(in->copy + (first - in->first) + real, TR_GARBAGE_BYTE, bytes - real);
}

static void copy_out(void *context, uint8_t *first, uint64_t bytes) {
    const stand_in *in = context;
    memcpy(first, in->copy + (first - in->first), real_bytes(in, first, bytes));
}

static stand_in make_stand_in(tr_core *core, const tr_instruction *instruction, unsigned operand) {
    tr_span whole = {instruction->operand[operand].address, instruction->operand[operand].address};
    for (size_t i = 0; i < core->effects.accesses.count; i++) {
        const tr_access *access = &core->effects.accesses.items[i];
        tr_span hull = tr_access_hull(access, instruction->operand[access->operand].dtype);
        if (access->operand == operand)
            whole = (tr_span){TR_MIN(whole.first, hull.first), TR_MAX(whole.end, hull.end)};
    }
    tr_region region;
    tr_core_region(core, whole.first, &region);
    core->stand_ins[operand] = tr_realloc(core->stand_ins[operand], (size_t)(whole.end - whole.first), 1);
    return (stand_in){whole.first, region.address + region.bytes, core->stand_ins[operand]};
}

static void visit_stand_ins(tr_core *core, const tr_instruction *instruction, stand_in *ins, bool writes_only,
                            tr_run_visitor *visit) {
    for (size_t i = 0; i < core->effects.accesses.count; i++) {
        const tr_access *access = &core->effects.accesses.items[i];
        if (ins[access->operand].copy && (!writes_only || access->flags & TR_ACCESS_WRITE))
            tr_access_visit(access, instruction->operand[access->operand].dtype, visit,
                            &ins[access->operand]);
    }
}

void tr_bounds_execute_clipped(tr_core *core, const tr_instruction_row *row,
                               const tr_instruction *instruction, unsigned operands) {
    tr_instruction redirected = *instruction;
    stand_in ins[TR_MAX_OPERANDS] = {{0}};
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        if (operands >> i & 1) {
            ins[i] = make_stand_in(core, instruction, i);
            redirected.operand[i].address = ins[i].copy + (instruction->operand[i].address - ins[i].first);
        }
    }
    /* An atomic store must stay one, although it now reads, combines and writes in separate steps. */
    tr_isa_atomics_lock();
    visit_stand_ins(core, instruction, ins, false, copy_in);
    row->form->execute(row, &redirected, &core->unit);
    visit_stand_ins(core, instruction, ins, true, copy_out);
    tr_isa_atomics_unlock();
}

#include "sim/machine/bounds.h"

#include "sim/machine/buffers.h"
#include "sim/machine/run.h"

#include <inttypes.h>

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
    if (!tr_global_find(address, found) && !tr_facts_find_table(address, found))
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
        const tr_region *region = &launch->regions[i];
        if (region->address && (!found || distance(region, address) <= distance(nearest, address))) {
            *nearest = *region;
            found = true;
        }
    }
    return found && distance(nearest, address) < (1ull << 36);
}

static char *describe_global(const tr_instruction_row *row, const tr_access *access, tr_span hull,
                             const tr_region *region) {
    TR_AUTO_FREE char *what =
        region->name ? tr_format("'%s', which has %" PRIu64 " bytes", region->name, region->bytes)
                     : tr_format("an allocation of %" PRIu64 " bytes", region->bytes);
    return tr_format("%s %s bytes %" PRId64 " to %" PRId64 " of %s", row->name, verb(access),
                     offset_in(region, hull.first), offset_in(region, hull.end) - 1, what);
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

static tr_span with_slack(const tr_region *region) {
    return (tr_span){region->address, region->address + region->bytes + tr_global_slack(region->bytes)};
}

static tr_span reach_of(const tr_region *region) {
    return (tr_span){(uint8_t *)((uintptr_t)region->address - TR_GLOBAL_REACH),
                     (uint8_t *)((uintptr_t)region->address + region->bytes + TR_GLOBAL_REACH)};
}

/* A tensor that has an allocation to itself owns all of it. One that shares it owns its slack, unless that is
 * part of an input. */
static tr_span own_part(const tr_launch *launch, const tr_region *region, const tr_region *allocation) {
    tr_span own = with_slack(region);
    bool is_alone = region->address == allocation->address;
    for (const tr_region *other = launch->regions; other < launch->regions + launch->region_count; other++) {
        if (!other->bytes || other->address == region->address ||
            !tr_region_holds(allocation, other->address))
            continue;
        is_alone = false;
        if (other->role == TR_REGION_INPUT && other->address >= region->address + region->bytes)
            own.end = TR_MIN(own.end, other->address);
    }
    own.end = TR_MIN(own.end, with_slack(allocation).end);
    return is_alone ? with_slack(allocation) : own;
}

static void note_trespass(tr_run *run, const tr_region *region) {
    pthread_mutex_lock(&run->lock);
    if (!run->has_trespassed)
        run->trespasser = *region;
    run->has_trespassed = true;
    pthread_mutex_unlock(&run->lock);
}

static tr_stray describe_stray(tr_run *run, const tr_region *region, tr_span hull, bool writes) {
    tr_stray stray = {*region, with_slack(region), with_slack(region)};
    tr_region allocation;
    bool is_allocated = !region->borrowed && tr_global_find(region->address, &allocation);
    if (is_allocated)
        stray.own = own_part(run->plan.launch, region, &allocation);
    if (writes && !tr_span_holds(stray.own, hull))
        note_trespass(run, region);
    /* The gap round an allocation keeps what is stored there, as the chip's memory would. Until something is,
     * it must read as garbage. */
    if (is_allocated)
        stray.real = run->has_trespassed ? reach_of(&allocation) : with_slack(&allocation);
    else if (region->borrowed)
        stray.real.end = region->address + region->bytes;
    return stray;
}

/* Stores that go on past a tensor in the host's heap come upon whatever lies next, such as the caller's
 * input.
 */
static bool continues_trespass(tr_core *core, tr_span hull) {
    const tr_run *run = core->run;
    tr_region hit, allocation;
    return run->has_trespassed && tr_span_holds(reach_of(&run->trespasser), hull) &&
           tr_core_region(core, hull.first, &hit) &&
           (hit.role == TR_REGION_INPUT || hit.role == TR_REGION_TILING) &&
           !tr_global_find(hull.first, &allocation);
}

tr_span tr_bounds_hull(const tr_effects *effects, const tr_instruction *instruction, unsigned operand) {
    tr_span whole = {(uint8_t *)UINTPTR_MAX, NULL};
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        if (access->operand != operand)
            continue;
        tr_span hull = tr_access_hull(access, instruction->operand[operand].dtype);
        if (hull.first != hull.end)
            whole = (tr_span){TR_MIN(whole.first, hull.first), TR_MAX(whole.end, hull.end)};
    }
    return whole;
}

/* Whether the operand strays. */
static bool enforce_global(tr_core *core, const tr_instruction_row *row, const tr_instruction *instruction,
                           const tr_effects *effects, const tr_access *access, tr_span hull) {
    bool writes = access->flags != TR_ACCESS_READ, continues = writes && continues_trespass(core, hull);
    if (!continues && (uintptr_t)hull.end - (uintptr_t)hull.first <= tr_bounds_global_bytes(core, hull.first))
        return false;
    tr_span whole = tr_bounds_hull(effects, instruction, access->operand);
    tr_region region;
    if (continues)
        region = core->run->trespasser;
    else if (!tr_core_region(core, whole.first, &region) && !nearest_region(core, whole.first, &region))
        fault_outside_allocation(core, row, access, hull);
    if (!tr_span_holds(reach_of(&region), hull) || !tr_span_holds(reach_of(&region), whole))
        fault_outside_allocation(core, row, access, tr_span_holds(reach_of(&region), hull) ? whole : hull);
    /* It may have begun in a shorter tensor that overlaps this one. */
    if (tr_span_holds((tr_span){region.address, region.address + region.bytes}, whole))
        return false;
    core->strays[access->operand] = describe_stray(core->run, &region, whole, writes);
    return true;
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
    if (!tr_span_holds(memory, hull)) {
        tr_buffers_fault_if_overhanging(core, row->name, verb(access), operand);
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
    const tr_buffer *buffer = tr_core_buffer(core, operand->buffer);
    if (buffer && tr_span_holds(buffer->span, hull)) /* it was claimed when it was reserved */
        return;
    tr_core_fill(core, operand->memory, (uint64_t)(hull.end - memory.first));
    if (buffer && buffer->state.phase != TR_BUFFER_RETIRED && !core->run->bounds_are_checked)
        warn_outside_buffer(core, row, buffer, access, hull);
}

unsigned tr_bounds_enforce(tr_core *core, const tr_instruction_row *row, const tr_instruction *instruction,
                           const tr_effects *effects) {
    unsigned strays = 0;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        const tr_operand *operand = &instruction->operand[access->operand];
        tr_span hull = tr_access_hull(access, operand->dtype);
        if (hull.first == hull.end)
            continue;
        if (operand->memory != TR_MEMORY_GM)
            enforce_local(core, row, operand, access, hull);
        else if (!(strays >> access->operand & 1) &&
                 enforce_global(core, row, instruction, effects, access, hull))
            strays |= 1u << access->operand;
    }
    return strays;
}

#include "sim/isa/function/lanes.h"
#include "sim/isa/vector/span.h"
#include "sim/machine/run.h"
#include "toprope/copy.h"
#include "toprope/fast_path.h"
#include "toprope/threads.h"

TR_PER_THREAD const tr_direct_lanes *tr_kernel_direct_lanes;

void tr_function_announce_start(tr_core *core, uint32_t threads) {
    if (core->is_dry) /* its threads reach global memory with no record */
        tr_core_leave_attempt(core);
    core->function.site = core->site;
    core->function.operations = 0;
    tr_kernel_expose(NULL);
    core->hooks.flush(core);
    TR_ANNOUNCE(core, TR_EVENT_FUNCTION, .thread_count = threads);
}

void tr_function_announce_work(tr_core *core, tr_opcode opcode, uint64_t cycles) {
    core->site = core->function.site;
    if (tr_core_announces(core, TR_EVENT_INSTRUCTION))
        tr_execute(core, &(tr_instruction){core->site, (uint16_t)opcode, .count = cycles});
}

tr_instruction tr_function_record(const tr_core *core, tr_opcode opcode, tr_memory memory,
                                  const tr_runs *runs, tr_site site) {
    tr_instruction record;
    record.site = site;
    record.opcode = (uint16_t)opcode;
    record.operand_count = 1;
    record.extent = TR_EXTENT_COUNT;
    record.mode = 0;
    record.count = 0;
    record.parameters = runs;
    record.operand[0] = (tr_operand){runs->spans->first, .memory = (uint8_t)memory, .dtype = TR_UINT8};
    if (memory == TR_MEMORY_UB)
        tr_pointers_bound(core, record.operand);
    return record;
}

/* On the chip a vector function is given copies of the scalars that it uses, and hands none back. Here a
 * __VEC_SCOPE__ is a block of its caller, so the counters that UpdateMask lowers in it are put back at its
 * end. */
uint32_t tr_kernel_count_down(uint32_t *counter, uint32_t most) {
    tr_function_state *state = &tr_core_calling()->function;
    uint32_t taken = TR_MIN(*counter, most), i = 0;
    while (i < state->counter_count && state->counters[i].address != counter)
        i++;
    if (i == state->counter_count && i < TR_LOWERED_COUNTERS)
        state->counters[state->counter_count++] =
            (tr_lowered_counter){counter, *counter, .stack = (uintptr_t)__builtin_dwarf_cfa()};
    *counter -= taken;
    if (i < state->counter_count)
        state->counters[i].last = *counter;
    return taken;
}

/* It leaves those that have gone: whose frame lay below `stack`, or whose place now holds something else. One
 * that was declared in the scope has gone too, but its place is still its own. */
__attribute__((no_sanitize("address"))) static void put_counters_back(const tr_function_state *state,
                                                                      uintptr_t stack) {
    for (const tr_lowered_counter *c = state->counters; c < state->counters + state->counter_count; c++) {
        bool has_returned = (uintptr_t)c->address >= c->stack && (uintptr_t)c->address < stack;
        if (!has_returned && *c->address == c->last)
            *c->address = c->first;
    }
}

void tr_kernel_function_begin(tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (core->function.depth++)
        return;
    tr_function_announce_start(core, 0);
    core->function.counter_count = 0;
    tr_registers = (tr_register_unit){core->run->bounds_are_checked,
                                      .kept_total = &core->unit.registers[TR_REGISTER_SQUEEZED]};
    core->function.direct =
        (tr_direct_lanes){&tr_span_dispatch.repeat, (uintptr_t)core->unit.memory[TR_MEMORY_UB].first,
                          core->filled[TR_MEMORY_UB]};
    tr_kernel_direct_lanes = core->events ? NULL : &core->function.direct;
}

void tr_kernel_function_end(void) {
    tr_core *core = tr_core_calling();
    if (--core->function.depth)
        return;
    tr_kernel_direct_lanes = NULL;
    put_counters_back(&core->function, (uintptr_t)__builtin_dwarf_cfa());
    tr_function_announce_work(core, TR_OP_REGISTER_FUNCTION, tr_registers.cycles);
}

void tr_kernel_memory_barrier(unsigned earlier, unsigned later, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_MEMORY_BARRIER, .streams = {earlier, later});
}

void *tr_kernel_local_array(uint32_t number, uint32_t bytes, tr_site site) {
    tr_core *core = tr_core_calling();
    tr_function_state *state = &core->function;
    uint8_t *first = core->unit.memory[TR_MEMORY_UB].first;
    uint32_t index = 0;
    while (index < state->array_count && state->array_numbers[index] != number)
        index++;
    if (index < state->array_count)
        return bytes ? first + TR_UB_BYTES_WITH_THREADS - state->array_depths[index] : first;

    core->site = site;
    uint64_t depth = (index ? state->array_depths[index - 1] : 0) + tr_whole_blocks(bytes);
    if (index == TR_LOCAL_ARRAYS)
        tr_core_lacks(core, "more than 64 __ubuf__ arrays");
    if (depth > TR_UB_BYTES_WITH_THREADS) {
        tr_core_fault(core, TR_RULE_CAPACITY, "the __ubuf__ arrays need %zu bytes, and UB has %d for them",
                      (size_t)depth, TR_UB_BYTES_WITH_THREADS)
            ->hint = tr_strdup("make them smaller");
        tr_core_stop(core);
    }
    state->array_numbers[index] = number;
    state->array_depths[state->array_count++] = (uint32_t)depth;
    tr_local array;
    tr_kernel_place_tensor(TR_MEMORY_UB, bytes ? TR_UB_BYTES_WITH_THREADS - depth : 0,
                           bytes ? bytes : TR_UB_BYTES_WITH_THREADS - depth, &array);
    tr_kernel_expose(&array);
    return array.address;
}

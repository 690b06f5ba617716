#include "schedule.h"

#include "base/alloc.h"
#include "toprope/copy.h"
#include "toprope/registers.h"

#include <string.h>

typedef struct entry {
    bool is_instruction; /* otherwise a barrier, a set, a wait or a scalar store */
    tr_instruction instruction;
    tr_copy_parameters copy;
    tr_pipe awaited_pipe;
    size_t awaited_entries; /* that pipe must have finished this many */
    uint8_t *stored_at, before, after;
} entry;

static struct {
    TR_LIST(entry) entries;
    size_t finished;
    size_t set_after[BUFFER_FLAGS + TR_PIPE_COUNT * EVENT_IDS];
} pipes[TR_PIPE_COUNT];

static uint8_t *unified, last_seen[UB_BYTES];

const schedule *current_schedule;

const tr_core_identity *tr_kernel_identity(void) {
    static tr_core_identity identity;
    identity = *REAL(tr_kernel_identity)();
    if (current_schedule && current_schedule->reverses_cores)
        identity.block = identity.block_count - 1 - identity.block;
    return &identity;
}

/* A store stays in place for the kernel's own loads, until the pipes run. */
static void collect_stores(void) {
    if (!current_schedule || memcmp(unified, last_seen, UB_BYTES) == 0)
        return;
    for (size_t i = 0; i < UB_BYTES; i++)
        if (unified[i] != last_seen[i])
            *TR_APPEND(&pipes[TR_PIPE_S].entries) =
                (entry){.stored_at = unified + i, .before = last_seen[i], .after = unified[i]};
    memcpy(last_seen, unified, UB_BYTES);
}

static void take_back_stores(void) {
    collect_stores();
    for (size_t i = pipes[TR_PIPE_S].entries.count; i-- > pipes[TR_PIPE_S].finished;) {
        const entry *store = &pipes[TR_PIPE_S].entries.items[i];
        if (store->stored_at)
            *store->stored_at = store->before;
    }
}

void schedule_instruction(const tr_instruction *instruction) {
    /* A core's whole product is one record, so only the order of the cores can matter. */
    if (!current_schedule || instruction->opcode == TR_OP_MATMUL) {
        REAL_SUBMIT(instruction);
        return;
    }
    tr_pipe pipe = instruction->operand[0].memory == TR_MEMORY_GM ? TR_PIPE_MTE3 : TR_PIPE_V;
    if (instruction->operand_count > 1 && instruction->operand[1].memory == TR_MEMORY_GM)
        pipe = TR_PIPE_MTE2;
    entry *held = TR_APPEND(&pipes[pipe].entries);
    held->is_instruction = true;
    held->instruction = *instruction;
    if (instruction->opcode == TR_OP_DATA_COPY_PAD)
        held->copy = *(const tr_copy_parameters *)instruction->parameters;
}

static void run_next(tr_pipe pipe) {
    entry *entries = pipes[pipe].entries.items;
    size_t first = pipes[pipe].finished, end = first + 1;
    bool reverses =
        pipe == TR_PIPE_V && current_schedule->reverses_vector_pipe && entries[first].is_instruction;
    while (reverses && end < pipes[pipe].entries.count && entries[end].is_instruction)
        end++;
    pipes[pipe].finished = end;
    if (entries[first].stored_at)
        *entries[first].stored_at = entries[first].after;
    while (end-- > first && entries[end].is_instruction) {
        entries[end].instruction.parameters = &entries[end].copy;
        REAL_SUBMIT(&entries[end].instruction);
    }
}

static bool is_idle(tr_pipe pipe) {
    return pipes[pipe].finished == pipes[pipe].entries.count;
}

static bool can_go_on(tr_pipe pipe) {
    if (is_idle(pipe))
        return false;
    const entry *next = &pipes[pipe].entries.items[pipes[pipe].finished];
    return pipes[next->awaited_pipe].finished >= next->awaited_entries;
}

/* Until that pipe is idle, or with TR_PIPE_ALL until none can go on. */
static void run_pipes(tr_pipe awaited) {
    if (!current_schedule)
        return;
    take_back_stores();
    for (size_t rank = 0;
         rank < TR_LENGTH(current_schedule->priority) && (awaited == TR_PIPE_ALL || !is_idle(awaited));) {
        if (can_go_on(current_schedule->priority[rank])) {
            run_next(current_schedule->priority[rank]);
            rank = 0;
        } else {
            rank++;
        }
    }
    memcpy(last_seen, unified, UB_BYTES);
}

void schedule_end_core(void) {
    run_pipes(TR_PIPE_ALL);
}

/* A vector function is the kernel's own code, so it cannot be held back. It runs as soon as its pipe may. */
void tr_kernel_function_begin(tr_site site) {
    run_pipes(TR_PIPE_V);
    REAL(tr_kernel_function_begin)(site);
}

void tr_kernel_function_end(void) {
    REAL(tr_kernel_function_end)();
    if (current_schedule)
        memcpy(last_seen, unified, UB_BYTES);
}

void schedule_barrier(tr_pipe pipe) {
    if (pipe == TR_PIPE_ALL)
        schedule_end_core();
    else
        TR_APPEND(&pipes[pipe].entries);
}

void schedule_set(unsigned flag, tr_pipe from) {
    if (from == TR_PIPE_S)
        collect_stores();
    TR_APPEND(&pipes[from].entries);
    pipes[from].set_after[flag] = pipes[from].entries.count;
}

void schedule_wait(unsigned flag, tr_pipe from, tr_pipe to) {
    if (to == TR_PIPE_S)
        collect_stores();
    entry *wait = TR_APPEND(&pipes[to].entries);
    wait->awaited_pipe = from;
    wait->awaited_entries = pipes[from].set_after[flag];
    if (to == TR_PIPE_S)
        run_pipes(TR_PIPE_S);
}

void schedule_begin_core(void) {
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++) {
        pipes[pipe].entries.count = pipes[pipe].finished = 0;
        memset(pipes[pipe].set_after, 0, sizeof pipes[pipe].set_after);
    }
    if (!current_schedule)
        return;
    tr_local whole;
    tr_kernel_place_tensor(TR_MEMORY_UB, 0, UB_BYTES, &whole);
    unified = whole.address;
    memcpy(last_seen, unified, UB_BYTES);
}

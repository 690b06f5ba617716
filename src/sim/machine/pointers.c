/* Loads and stores through raw pointers, in a kernel's checked build.
 *
 * The compiler calls a hook before each, with the address and no value. A load becomes a record at once. A
 * store's value is known only after the kernel has made it, so its record waits until the core next does
 * anything. Then the earlier bytes are put back, and the record stores the new ones, just as SetValue would
 * have. So a stray store is undone too, and every rule treats the two alike.
 *
 * An attempt needs no values, since it is given up before any access that strays or races. The accesses of a
 * SIMT function's threads go to thread_log.h. */
#include "sim/machine/bounds.h"
#include "sim/machine/run.h"
#include "sim/machine/thread_log.h"

#include <string.h>

enum {
    ARGUMENT_BYTES = 32 << 10 /* the most that a launch can pass */
};

static bool is_within(const void *address, const void *first, size_t bytes) {
    return (uintptr_t)address - (uintptr_t)first < bytes;
}

/* Variables, constants, arguments and what the library hands out are not the chip's memories. */
bool tr_pointers_is_own(tr_core *core, const void *address, const void *code) {
    if (tr_fiber_holds(&core->fiber, address) || is_within(address, core, sizeof *core))
        return true;
    tr_region region;
    if (tr_core_region(core, address, &region))
        return false;
    if (!core->own_object.first)
        core->own_object = tr_object_around(code);
    return is_within(address, core->own_object.first,
                     (size_t)(core->own_object.end - core->own_object.first)) ||
           (!core->run->plan.launch->argument_count &&
            is_within(address, core->run->plan.launch->arguments, ARGUMENT_BYTES));
}

/* Past the memory's end, a buffer that was reserved there is to blame. */
static uint32_t buffer_around(const tr_core *core, const void *address) {
    for (uint32_t index = core->buffer_count; index-- > 1;) {
        const tr_buffer *buffer = tr_core_buffer(core, index);
        if (buffer && is_within(address, buffer->span.first, (size_t)(buffer->span.end - buffer->span.first)))
            return index;
    }
    return 0;
}

void tr_pointers_note_source(tr_core *core, const tr_local *tensor) {
    if (tensor->memory != TR_MEMORY_UB || core->pointer_source_count > TR_POINTER_SOURCES)
        return;
    const tr_buffer *buffer = tr_core_buffer(core, tensor->buffer);
    tr_span span = buffer ? buffer->span : (tr_span){tensor->address, tensor->address + tensor->bytes};
    for (uint32_t i = 0; i < core->pointer_source_count; i++) {
        tr_pointer_source *known = &core->pointer_sources[i];
        if (!tr_span_holds(known->span, span))
            continue;
        if (tr_span_holds(span, known->span))
            known->buffer = tensor->buffer; /* its handle changes with each AllocTensor */
        return;
    }
    if (core->pointer_source_count++ < TR_POINTER_SOURCES)
        core->pointer_sources[core->pointer_source_count - 1] = (tr_pointer_source){span, tensor->buffer};
}

/* A hook is not told which pointer it follows. But one that leads outside all that the kernel has taken
 * pointers into has left its own, which is taken to be the nearest. */
static void bound_by_source(const tr_core *core, tr_operand *operand) {
    const tr_pointer_source *nearest = NULL;
    ptrdiff_t least = PTRDIFF_MAX;
    for (uint32_t i = 0; core->pointer_source_count <= TR_POINTER_SOURCES && i < core->pointer_source_count;
         i++) {
        tr_span span = core->pointer_sources[i].span;
        ptrdiff_t distance = TR_MAX(span.first - operand->address, operand->address + 1 - span.end);
        if (distance <= 0)
            return;
        if (distance < least) {
            least = distance;
            nearest = &core->pointer_sources[i];
        }
    }
    if (!nearest || !nearest->buffer)
        return;
    operand->buffer = nearest->buffer;
    operand->bytes =
        operand->address < nearest->span.end ? (uint32_t)(nearest->span.end - operand->address) : 0;
}

void tr_pointers_bound(const tr_core *core, tr_operand *operand) {
    const uint8_t *end = core->unit.memory[TR_MEMORY_UB].end;
    operand->bytes = operand->address < end ? (uint32_t)(end - operand->address) : 0;
    if (operand->bytes)
        bound_by_source(core, operand);
    else
        operand->buffer = buffer_around(core, operand->address);
}

static bool describe(tr_core *core, tr_opcode opcode, const void *address, uint64_t bytes, const void *code,
                     tr_instruction *record) {
    tr_operand operand = {(uint8_t *)address, .memory = TR_MEMORY_GM, .dtype = TR_UINT8};
    if (tr_pointers_is_local(core, address)) {
        operand.memory = TR_MEMORY_UB;
        tr_pointers_bound(core, &operand);
    } else if (tr_pointers_is_own(core, address, code)) {
        return false;
    }
    *record = (tr_instruction){.site = {(const char *)code - 1},
                               .opcode = opcode,
                               .operand_count = 1,
                               .operand = {operand},
                               .count = bytes};
    return true;
}

void tr_pointers_settle(tr_core *core) {
    tr_instruction record = core->pending_store;
    core->pending_store.count = 0;
    uint8_t *place = record.operand[0].address, *earlier = core->pointer_bytes,
            *stored = earlier + record.count;
    memcpy(stored, place, record.count);
    if (memcmp(stored, earlier, record.count) != 0)
        memcpy(place, earlier, record.count);
    if (record.opcode == TR_OP_THREAD_STORE) /* it has been announced, and is only to be undone */
        return;
    record.parameters = stored;
    tr_site latest = core->site;
    core->site = record.site;
    tr_execute(core, &record);
    core->site = latest;
}

void tr_pointers_undo_later(tr_core *core, const void *address, uint64_t bytes) {
    core->pointer_bytes = memcpy(tr_realloc(core->pointer_bytes, 2, bytes), address, bytes);
    core->pending_store =
        (tr_instruction){.opcode = TR_OP_THREAD_STORE, .operand = {{(uint8_t *)address}}, .count = bytes};
}

static const tr_span *source_around(const tr_core *core, const uint8_t *address) {
    const tr_span *widest = NULL;
    for (uint32_t i = 0; core->pointer_source_count <= TR_POINTER_SOURCES && i < core->pointer_source_count;
         i++) {
        const tr_span *span = &core->pointer_sources[i].span;
        if (address >= span->first && address < span->end && (!widest || span->end > widest->end))
            widest = span;
    }
    return widest;
}

const uint8_t *tr_pointers_source_end(const tr_core *core, const uint8_t *address) {
    const tr_span *source = source_around(core, address);
    return source ? source->end : NULL;
}

tr_span tr_pointers_source(const tr_core *core, const uint8_t *address) {
    const tr_span *source = source_around(core, address);
    tr_span whole = core->unit.memory[TR_MEMORY_UB];
    if (source)
        return (tr_span){source->first, TR_MIN(source->end, whole.end)};
    tr_operand operand = {(uint8_t *)address};
    tr_pointers_bound(core, &operand);
    return operand.buffer ? (tr_span){0} : whole;
}

static void announce_only(tr_core *core, const tr_instruction *record) {
    core->site = record->site;
    if (record->opcode == TR_OP_POINTER_STORE || record->operand->memory != TR_MEMORY_GM)
        core->hooks.flush(core);
    tr_execute_by(core, record, NULL);
}

__attribute__((noinline)) static void
see_outside_streaks(tr_core *core, tr_opcode opcode, const void *address, uint64_t bytes, const void *code) {
    tr_instruction record;
    if (bytes && !tr_streaks_cover(&core->streaks, opcode, address, bytes, 0) &&
        describe(core, opcode, address, bytes, code, &record))
        tr_streaks_open(core, &record, tr_pointers_source_end(core, address), announce_only);
}

__attribute__((noinline)) static void see_singly(tr_core *core, tr_opcode opcode, const void *address,
                                                 uint64_t bytes, const void *code) {
    tr_instruction record;
    bool is_chips = bytes && describe(core, opcode, address, bytes, code, &record);
    if (core->pending_store.count && (is_chips || opcode == TR_OP_POINTER_STORE))
        tr_pointers_settle(core);
    if (!is_chips)
        return;
    core->pointer_bytes = tr_realloc(core->pointer_bytes, 2, bytes);
    record.parameters = core->pointer_bytes;
    if (opcode == TR_OP_POINTER_LOAD) {
        tr_kernel_submit(&record);
        return;
    }
    /* A store that the chip would fault on must not be made. */
    const tr_instruction_row *row = &tr_instruction_table[opcode];
    core->site = record.site;
    tr_effects_clear(&core->effects);
    row->form->describe(row, &record, &core->unit, &core->effects);
    tr_bounds_enforce(core, row, &record, &core->effects);
    memcpy(core->pointer_bytes, address, bytes);
    core->pending_store = record;
}

/* Outside a SIMT function. Only an attempt has streaks. */
__attribute__((always_inline)) static inline void
see_scalar(tr_core *core, tr_opcode opcode, const void *address, uint64_t bytes, const void *code) {
    if (core->is_attempt &&
        (tr_fiber_holds(&core->fiber, address) ||
         tr_streaks_extend(&core->streaks, opcode, (tr_site){(const char *)code - 1}, address, bytes, 0)))
        return;
    (core->is_attempt ? see_outside_streaks : see_singly)(core, opcode, address, bytes, code);
}

static void see(tr_opcode opcode, const void *address, uint64_t bytes, const void *code) {
    tr_core *core = tr_core_calling();
    if (!core->function.log)
        see_scalar(core, opcode, address, bytes, code);
    else if (!core->is_attempt || !tr_fiber_holds(&core->fiber, address))
        tr_thread_log_access(core->function.log,
                             opcode == TR_OP_POINTER_LOAD ? TR_THREAD_LOAD : TR_THREAD_STORE, (void *)address,
                             bytes, (tr_site){(const char *)code - 1});
}

/* A struct's assignment calls the store's hook, then the load's, and only then copies. A store that has
 * changed something was another statement's. */
static void see_source(const void *address, uint64_t bytes, const void *code) {
    tr_core *core = tr_core_calling();
    if (core->function.log) {
        tr_thread_log_copy_source(core->function.log, (void *)address, bytes,
                                  (tr_site){(const char *)code - 1});
        return;
    }
    const void *destination = core->pending_store.operand[0].address;
    bool is_copy = bytes && core->pending_store.count == bytes && destination != address &&
                   memcmp(destination, core->pointer_bytes, bytes) == 0;
    if (is_copy)
        core->pending_store.count = 0;
    see(TR_OP_POINTER_LOAD, address, bytes, code);
    if (is_copy)
        see(TR_OP_POINTER_STORE, destination, bytes, code);
}

#define DECLARE_HOOKS(name, parameters, bytes)                                                               \
    void tr_kernel_read##name parameters;                                                                    \
    void tr_kernel_write##name parameters;                                                                   \
    void tr_kernel_copy_read##name parameters;                                                               \
    void tr_kernel_copy_read##name parameters {                                                              \
        see_source(address, bytes, __builtin_return_address(0));                                             \
    }

#define SIZED_HOOK(name, logged, opcode, bytes)                                                              \
    void name(const void *address) {                                                                         \
        tr_core *core = tr_core_calling();                                                                   \
        tr_thread_log *log = core->function.log;                                                             \
        if (log)                                                                                             \
            logged(address, (const char *)__builtin_return_address(0) - 1, log);                             \
        else                                                                                                 \
            see_scalar(core, opcode, address, bytes, __builtin_return_address(0));                           \
    }

#define SIZED_HOOKS(bytes)                                                                                   \
    DECLARE_HOOKS(bytes, (const void *address), bytes)                                                       \
    SIZED_HOOK(tr_kernel_read##bytes, tr_thread_log_load##bytes, TR_OP_POINTER_LOAD, bytes)                  \
    SIZED_HOOK(tr_kernel_write##bytes, tr_thread_log_store##bytes, TR_OP_POINTER_STORE, bytes)

/* src/compile/pointer_hooks.c puts calls of these into the assembly. */
TR_THREAD_LOG_SIZES(SIZED_HOOKS)
DECLARE_HOOKS(_range, (const void *address, size_t bytes), bytes)

void tr_kernel_read_range(const void *address, size_t bytes) {
    see(TR_OP_POINTER_LOAD, address, bytes, __builtin_return_address(0));
}

void tr_kernel_write_range(const void *address, size_t bytes) {
    see(TR_OP_POINTER_STORE, address, bytes, __builtin_return_address(0));
}

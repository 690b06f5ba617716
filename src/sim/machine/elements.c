/* GetValue, SetValue and tensor(i), where the kernel cannot make them inline. */
#include "sim/machine/core.h"
#include "toprope/elements/bits.h"
#include "toprope/fast_path.h"

#include <string.h>

_Static_assert(TR_OP_GET_VALUE < 16 && TR_OP_SET_VALUE < 16 && TR_OP_REFERENCE < 16,
               "they fit tr_element_call");

__attribute__((noinline)) static bool submit(uint8_t *address, tr_element_room room, const char *file,
                                             tr_element_call call, void *value) {
    tr_instruction record;
    record.site = (tr_site){file, call.line};
    record.opcode = call.opcode;
    record.operand_count = 1;
    record.extent = TR_EXTENT_COUNT;
    record.mode = record.repeats = 0;
    record.count = call.bytes;
    record.scalar[0].integer = record.scalar[1].integer = 0;
    record.parameters = value;
    record.operand[0] =
        (tr_operand){address, room.bytes, room.buffer, .memory = call.memory, .dtype = call.dtype};
    tr_kernel_submit(&record);
    return false;
}

static inline void make(tr_opcode opcode, uint8_t *address, void *value, unsigned bytes) {
    if (opcode == TR_OP_GET_VALUE)
        memcpy(value, address, bytes);
    else if (opcode == TR_OP_SET_VALUE)
        memcpy(address, value, bytes);
    else
        memcpy(value, &address, sizeof address);
}

static inline bool is_common(tr_element_call call) {
    return call.bytes == 4 || call.bytes == 2;
}

static inline bool may_join_streak(const tr_core *core, tr_element_room room, tr_element_call call) {
    return core && (call.memory == TR_MEMORY_GM || call.bytes <= room.bytes);
}

/* For an access that extends_streak has not taken. */
__attribute__((always_inline)) static inline bool joins_streak(const uint8_t *address, tr_element_room room,
                                                               const char *file, tr_element_call call) {
    tr_core *core = tr_current_core;
    return may_join_streak(core, room, call) &&
           !tr_streaks_leave_lone(&core->streaks, call.opcode, call.memory) &&
           ((!is_common(call) && tr_streaks_extend(&core->streaks, call.opcode, (tr_site){file, call.line},
                                                   address, call.bytes, room.buffer)) ||
            tr_streaks_cover(&core->streaks, call.opcode, address, call.bytes, room.buffer));
}

__attribute__((noinline)) static bool take_any(uint8_t *address, tr_element_room room, const char *file,
                                               tr_element_call call, void *value) {
    if (!joins_streak(address, room, file, call))
        return submit(address, room, file, call, value);
    make(call.opcode, address, value, call.bytes);
    return room.buffer;
}

/* A word or a half that goes on with a streak needs no call, so no registers are saved for it. */
__attribute__((always_inline)) static inline bool extends_streak(const uint8_t *address, tr_element_room room,
                                                                 const char *file, tr_element_call call) {
    tr_core *core = tr_current_core;
    return is_common(call) && may_join_streak(core, room, call) &&
           tr_streaks_extend(&core->streaks, call.opcode, (tr_site){file, call.line}, address, call.bytes,
                             room.buffer);
}

bool tr_kernel_element(uint8_t *address, tr_element_room room, const char *file, tr_element_call call,
                       void *value) {
    if (!extends_streak(address, room, file, call))
        return take_any(address, room, file, call, value);
    if (call.bytes == 4)
        make(call.opcode, address, value, 4);
    else
        make(call.opcode, address, value, 2);
    return room.buffer;
}

/* The hosts are little-endian, so the element is the first bytes of `value`. */
__attribute__((noinline)) static uint64_t take_any_hidden(uint8_t *address, tr_element_room room,
                                                          const char *file, tr_element_call call,
                                                          uint64_t value) {
    if (!joins_streak(address, room, file, call))
        submit(address, room, file, call, &value);
    else if (call.opcode == TR_OP_GET_VALUE)
        return tr_bits_load(address, 0, call.bytes * 8u);
    else
        tr_bits_store(address, 0, call.bytes * 8u, value);
    return tr_bits_load(&value, 0, call.bytes * 8u);
}

/* It has another name in C, which is not declared pure. */
uint64_t
tr_take_hidden_element(uint8_t *address, tr_element_room room, const char *file, tr_element_call call,
                       uint64_t value) __asm__(TR_VERSIONED(tr_kernel_hidden_element, TR_KERNEL_ABI_VERSION));

uint64_t tr_take_hidden_element(uint8_t *address, tr_element_room room, const char *file,
                                tr_element_call call, uint64_t value) {
    if (!extends_streak(address, room, file, call))
        return take_any_hidden(address, room, file, call, value);
    if (call.opcode == TR_OP_GET_VALUE)
        return call.bytes == 4 ? tr_bits_load(address, 0, 32) : tr_bits_load(address, 0, 16);
    call.bytes == 4 ? tr_bits_store(address, 0, 32, value) : tr_bits_store(address, 0, 16, value);
    return 0;
}

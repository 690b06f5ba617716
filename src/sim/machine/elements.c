/* GetValue, SetValue and tensor(i), where the kernel cannot make them inline. */
#include "sim/machine/core.h"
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

static inline void move(uint8_t *to, const uint8_t *from, unsigned bytes) {
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, bytes);
}

bool tr_kernel_element(uint8_t *address, tr_element_room room, const char *file, tr_element_call call,
                       void *value) {
    tr_core *core = tr_current_core;
    if (!core || (call.memory != TR_MEMORY_GM && call.bytes > room.bytes) ||
        !(tr_streaks_extend(&core->streaks, call.opcode, (tr_site){file, call.line}, address, call.bytes,
                            room.buffer) ||
          tr_streaks_cover(&core->streaks, call.opcode, address, call.bytes, room.buffer)))
        return submit(address, room, file, call, value);
    if (call.opcode == TR_OP_GET_VALUE)
        move(value, address, call.bytes);
    else if (call.opcode == TR_OP_SET_VALUE)
        move(address, value, call.bytes);
    else
        memcpy(value, &address, sizeof address);
    return room.buffer;
}

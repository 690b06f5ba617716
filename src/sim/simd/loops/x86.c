/* Loops for AVX2 and AVX-512, whose instructions differ only in their prefix: VEX or EVEX.
 *
 * rdi has the frame, r8 to r15 the arrays, and rdx and rcx the addresses to prefetch. rax counts the elements
 * that are done. */
#include "sim/simd/loops/target.h"

#include <stddef.h>

enum {
    RAX,
    RCX,
    RDX,
    RSI = 6,
    RDI,
    FIRST_ARRAY,
    FIRST_SAVED = 12
};

typedef struct opcode {
    enum {
        NO_PREFIX,
        PREFIX_66,
        PREFIX_F3
    } prefix;

    enum {
        MAP_0F = 1,
        MAP_0F38,
        MAP_0F3A
    } map;

    uint8_t byte;
    bool is_wide; /* the bit W */
} opcode;

/* What ModRM's field rm names: a register, or memory at one plus `offset`, and plus rax times `scale`. */
typedef struct place {
    unsigned number;
    bool is_memory;
    unsigned scale;
    size_t offset;
} place;

static const opcode step_opcodes[TR_STEP_GUARD] = {
    [TR_STEP_ADD] = {NO_PREFIX, MAP_0F, 0x58},             /* vaddps */
    [TR_STEP_SUB] = {NO_PREFIX, MAP_0F, 0x5c},             /* vsubps */
    [TR_STEP_MUL] = {NO_PREFIX, MAP_0F, 0x59},             /* vmulps */
    [TR_STEP_DIV] = {NO_PREFIX, MAP_0F, 0x5e},             /* vdivps */
    [TR_STEP_MUL_ADD] = {PREFIX_66, MAP_0F38, 0xb8},       /* vfmadd231ps */
    [TR_STEP_SQUARE_ROOT] = {NO_PREFIX, MAP_0F, 0x51},     /* vsqrtps */
    [TR_STEP_MAX] = {NO_PREFIX, MAP_0F, 0x5f},             /* vmaxps */
    [TR_STEP_MIN] = {NO_PREFIX, MAP_0F, 0x5d},             /* vminps */
    [TR_STEP_AND] = {PREFIX_66, MAP_0F, 0xdb},             /* vpand */
    [TR_STEP_OR] = {PREFIX_66, MAP_0F, 0xeb},              /* vpor */
    [TR_STEP_XOR] = {PREFIX_66, MAP_0F, 0xef},             /* vpxor */
    [TR_STEP_ADD_WORDS] = {PREFIX_66, MAP_0F, 0xfe},       /* vpaddd */
    [TR_STEP_MAX_WORDS] = {PREFIX_66, MAP_0F38, 0x3f},     /* vpmaxud */
    [TR_STEP_SHIFT_LEFT] = {PREFIX_66, MAP_0F, 0x72},      /* vpslld */
    [TR_STEP_SHIFT_RIGHT] = {PREFIX_66, MAP_0F, 0x72},     /* vpsrld */
    [TR_STEP_WIDEN_HALVES] = {PREFIX_66, MAP_0F38, 0x13},  /* vcvtph2ps */
    [TR_STEP_NARROW_HALVES] = {PREFIX_66, MAP_0F3A, 0x1d}, /* vcvtps2ph */
    [TR_STEP_WIDEN_SHORTS] = {PREFIX_66, MAP_0F38, 0x33},  /* vpmovzxwd */
    [TR_STEP_NARROW_SHORTS] = {PREFIX_F3, MAP_0F38, 0x33}, /* vpmovdw */
};
static const opcode vmovaps = {NO_PREFIX, MAP_0F, 0x28}, vfmadd213ps = {PREFIX_66, MAP_0F38, 0xa8},
                    vpackusdw = {PREFIX_66, MAP_0F38, 0x2b}, vpermq = {PREFIX_66, MAP_0F3A, 0x00, true},
                    vptest = {PREFIX_66, MAP_0F38, 0x17}, vpcmpd = {PREFIX_66, MAP_0F3A, 0x1f},
                    vbroadcastss = {PREFIX_66, MAP_0F38, 0x18}, vmovups_load = {NO_PREFIX, MAP_0F, 0x10},
                    vmovups_store = {NO_PREFIX, MAP_0F, 0x11}, vmovntps = {NO_PREFIX, MAP_0F, 0x2b};

/* The opcodes of the other instructions, lowest byte first. */
enum {
    ADD = 0x03,
    CMP = 0x3b,
    LEA = 0x8d,
    MOV = 0x8b,
    XOR = 0x33,
    JMP = 0xe9,
    RET = 0xc3,
    JA = 0x870f,
    JNZ = 0x850f,
    PREFETCH = 0x180f,
    PUSH_R8 = 0x5041,
    POP_R8 = 0x5841,
    VZEROUPPER = 0x77f8c5
};

#define KORTESTW_K1 0xc998f8c5u
#define ENDBR64 0xfa1e0ff3u
#define IN_FRAME(member) ((place){RDI, true, .offset = offsetof(tr_loop_frame, member)})

static bool is_evex(const tr_code *code) {
    return code->target->lanes == 16;
}

static void put_operands(tr_code *code, unsigned reg, place rm) {
    tr_code_put(code, (rm.is_memory ? 0x80 : 0xc0) | (reg & 7) << 3 | (rm.scale ? 4 : rm.number & 7), 1);
    if (rm.scale)
        tr_code_put(code, (unsigned)__builtin_ctz(rm.scale) << 6 | RAX << 3 | (rm.number & 7), 1);
    if (rm.is_memory)
        tr_code_put(code, rm.offset, 4);
}

static void put_integer(tr_code *code, uint8_t operation, unsigned reg, place rm) {
    tr_code_put(code, 0x48 | reg >> 3 << 2 | rm.number >> 3 | (unsigned)operation << 8, 2);
    put_operands(code, reg, rm);
}

/* `other` is the field vvvv, which is 0 where it is not used. The prefixes hold registers' bits inverted. */
static void put_sized(tr_code *code, opcode op, unsigned bytes, unsigned reg, unsigned other, place rm) {
    unsigned high_bits = (reg >> 3 & 1) << 7 | (rm.number >> 4) << 6 | (rm.number >> 3 & 1) << 5;
    unsigned second = (unsigned)op.is_wide << 7 | (~other & 15) << 3 | op.prefix, length = bytes / 32;
    if (is_evex(code)) {
        unsigned first = (~(high_bits | reg >> 4 << 4) & 0xf0) | op.map;
        tr_code_put(code, 0x62 | first << 8 | (second | 4) << 16 | (length << 5 | (other < 16) << 3) << 24,
                    4);
    } else {
        tr_code_put(code, 0xc4 | ((~high_bits & 0xe0) | op.map) << 8 | (second | length << 2) << 16, 3);
    }
    tr_code_put(code, op.byte, 1);
    put_operands(code, reg, rm);
}

static void put_vector(tr_code *code, opcode op, unsigned reg, unsigned other, unsigned rm) {
    put_sized(code, op, code->target->lanes * sizeof(float), reg, other, (place){rm});
}

static void put_jump(tr_code *code, unsigned operation, size_t to) {
    tr_code_put(code, operation, operation == JMP ? 1 : 2);
    tr_code_put(code, to - (code->bytes.count + 4), 4);
}

static void enter(tr_code *code) {
    tr_code_put(code, ENDBR64, 4);
    for (unsigned array = 0; array < code->recipe->array_count; array++) {
        if (FIRST_ARRAY + array >= FIRST_SAVED)
            tr_code_put(code, PUSH_R8 + (array << 8), 2);
        put_integer(code, MOV, FIRST_ARRAY + array, IN_FRAME(arrays[array]));
    }
    put_integer(code, MOV, RDX, IN_FRAME(ahead.address[0]));
    put_integer(code, MOV, RCX, IN_FRAME(ahead.address[1]));
    put_integer(code, XOR, RAX, (place){RAX});
}

static void leave(tr_code *code) {
    for (unsigned array = code->recipe->array_count; FIRST_ARRAY + array > FIRST_SAVED;)
        tr_code_put(code, POP_R8 + (--array << 8), 2);
    tr_code_put(code, VZEROUPPER, 3);
    tr_code_put(code, RET, 1);
}

static void jump(tr_code *code, size_t to) {
    put_jump(code, JMP, to);
}

static void jump_unless_left(tr_code *code, unsigned elements, size_t to) {
    put_integer(code, LEA, RSI, (place){RAX, true, .offset = elements});
    put_integer(code, CMP, RSI, IN_FRAME(count));
    put_jump(code, JA, to);
}

static void advance(tr_code *code, unsigned elements) {
    put_integer(code, LEA, RAX, (place){RAX, true, .offset = elements});
}

static void leave_unless_equal(tr_code *code, unsigned one, unsigned other) {
    if (is_evex(code)) {
        put_vector(code, vpcmpd, 1, one, other);
        tr_code_put(code, 4 /* not equal */, 1);
        tr_code_put(code, KORTESTW_K1, 4);
    } else {
        put_vector(code, step_opcodes[TR_STEP_XOR], one, one, other);
        put_vector(code, vptest, one, 0, one);
    }
    put_jump(code, JNZ, 0);
}

static void read_ahead(tr_code *code) {
    const unsigned to_every_level = 1;
    for (unsigned address = RCX; address <= RDX; address++) {
        tr_code_put(code, PREFETCH, 2);
        put_operands(code, to_every_level, (place){address, true});
        put_integer(code, ADD, address, IN_FRAME(ahead.step));
    }
}

static void broadcast(tr_code *code, unsigned to, unsigned constant) {
    put_sized(code, vbroadcastss, code->target->lanes * sizeof(float), to, 0, IN_FRAME(constants[constant]));
}

static void put_access(tr_code *code, opcode op, unsigned reg, unsigned array, unsigned vector) {
    unsigned width = code->recipe->width[array], bytes = code->target->lanes * width;
    put_sized(code, op, bytes, reg, 0, (place){FIRST_ARRAY + array, true, width, (size_t)vector * bytes});
}

static void load(tr_code *code, unsigned to, unsigned array, unsigned vector) {
    put_access(code, vmovups_load, to, array, vector);
}

static void store(tr_code *code, unsigned from, unsigned array, unsigned vector) {
    put_access(code, code->recipe->streams ? vmovntps : vmovups_store, from, array, vector);
}

/* Its result replaces one of its terms. */
static void put_mul_add(tr_code *code, unsigned to, unsigned a, unsigned b, unsigned addend) {
    if (to == a || to == b) {
        put_vector(code, vfmadd213ps, to, to == a ? b : a, addend);
        return;
    }
    if (to != addend)
        put_vector(code, vmovaps, to, 0, addend);
    put_vector(code, step_opcodes[TR_STEP_MUL_ADD], to, a, b);
}

static void compute(tr_code *code, tr_step_kind kind, unsigned to, const unsigned terms[TR_STEP_TERMS]) {
    opcode op = step_opcodes[kind];
    switch (kind) {
    case TR_STEP_MUL_ADD:
        put_mul_add(code, to, terms[0], terms[1], terms[2]);
        break;
    case TR_STEP_SQUARE_ROOT:
    case TR_STEP_WIDEN_HALVES:
    case TR_STEP_WIDEN_SHORTS:
        put_vector(code, op, to, 0, terms[0]);
        break;
    case TR_STEP_SHIFT_LEFT:
    case TR_STEP_SHIFT_RIGHT:
        put_vector(code, op, kind == TR_STEP_SHIFT_LEFT ? 6 : 2, to, terms[0]); /* reg extends the opcode */
        tr_code_put(code, terms[1], 1);
        break;
    case TR_STEP_NARROW_HALVES:
        put_vector(code, op, terms[0], 0, to);
        tr_code_put(code, 0 /* to nearest */, 1);
        break;
    case TR_STEP_NARROW_SHORTS:
        if (is_evex(code)) {
            put_vector(code, op, terms[0], 0, to);
        } else {
            put_vector(code, vpackusdw, to, terms[0], terms[0]);
            put_vector(code, vpermq, to, 0, to);
            tr_code_put(code, 2 << 2 /* quarters 0 and 2 */, 1);
        }
        break;
    default:
        put_vector(code, op, to, terms[0], terms[1]);
    }
}

#define TARGET(lanes, registers)                                                                             \
    {                                                                                                        \
        lanes, registers, enter, leave, jump, jump_unless_left, advance, leave_unless_equal, read_ahead,     \
            broadcast, load, store, compute                                                                  \
    }

const tr_loop_target tr_loop_avx2 = TARGET(8, 16), tr_loop_avx512 = TARGET(16, 32);

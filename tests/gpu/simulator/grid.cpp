#include "grid.h"

#include "arithmetic.h"

#include <chrono>

namespace {

constexpr uint32_t warp_threads = 32, turn_instructions = 1 << 20;

// Kept between launches, since making one is slow.
auto &spare_blocks = *new std::vector<std::unique_ptr<Block>>;

uint64_t window_of(const Instruction &in) {
    return in.has(with_shared) ? shared_window : 0;
}

bool is_in_space(const Instruction &in, uint64_t generic) {
    uint64_t window = generic / window_bytes * window_bytes;
    return in.has(with_global)   ? !window
           : in.has(with_shared) ? window == shared_window
                                 : !in.has(with_local) || window == local_window;
}

} // namespace

void Block::start(const Launch &of, uint32_t own_index) {
    launch = &of, index = rounds = own_index;
    shared.reset(of.module->static_shared_bytes, of.dynamic_shared_bytes);
    threads.resize(std::max<size_t>(threads.size(), of.threads));
    for (uint32_t i = 0; i < of.threads; i++) {
        Thread &thread = threads[i];
        thread.index = i, thread.state = Thread::ready, thread.first_register = 0;
        enter(thread, *of.entry, local_window);
    }
}

void Block::enter(Thread &thread, const Function &function, uint64_t frame) {
    if (function.code.empty())
        throw Fault("the simulator does not have the function " + function.name);
    thread.function = &function, thread.next = function.code.data();
    if (thread.register_file.size() < thread.first_register + function.registers)
        thread.register_file.resize(thread.first_register + function.registers, 0xbadbadbadbadbad1);
    if (thread.stack.size() < frame - local_window + function.frame_bytes)
        thread.stack.resize(frame - local_window + function.frame_bytes, 0xcd);
    const uint64_t fixed[FIXED_COUNT] = {0,     frame,          0, thread.index, launch->threads,
                                         index, launch->blocks, 0};
    std::copy(fixed, fixed + FIXED_COUNT, thread.registers());
}

void Block::call(Thread &thread, const Instruction &in) {
    uint64_t caller_frame = thread.registers()[FRAME] - local_window,
             frame = caller_frame + thread.function->frame_bytes;
    thread.callers.push_back({thread.function, thread.next, thread.first_register});
    thread.first_register += thread.function->registers;
    enter(thread, *in.callee, local_window + frame);
    for (size_t i = in.callee->has_result; i < in.operands.size(); i++)
        memcpy(&thread.stack[frame + in.callee->parameters[i].offset],
               &thread.stack[caller_frame + in.operands[i].number], in.callee->parameters[i].bytes);
}

void Block::return_from_call(Thread &thread) {
    const Function &callee = *thread.function;
    uint64_t frame = thread.registers()[FRAME] - local_window;
    Thread::Caller caller = thread.callers.back();
    thread.callers.pop_back();
    thread.function = caller.function, thread.next = caller.next,
    thread.first_register = caller.first_register;
    if (callee.has_result)
        memcpy(&thread.stack[thread.value(thread.current().operands[0]) - local_window], &thread.stack[frame],
               callee.parameters[0].bytes);
}

uint8_t *Block::reach(Thread &thread, const Instruction &in, uint64_t address, uint32_t bytes, bool writes) {
    if (in.has(with_shared))
        address = shared_window + static_cast<uint32_t>(address);
    if (address % bytes)
        throw Fault("an access of " + std::to_string(bytes) + " bytes is misaligned");
    if (!is_in_space(in, address))
        throw Fault("an address is not in the space that the instruction names");
    uint64_t offset = address % window_bytes;
    switch (address - offset) {
    case 0:
        return reach_global(address, bytes);
    case shared_window:
        if (offset <= UINT32_MAX)
            return writes ? shared.write(thread.index, offset, bytes)
                          : const_cast<uint8_t *>(shared.read(thread.index, offset, bytes));
        break;
    case local_window:
        if (address + bytes <= thread.registers()[FRAME] + thread.function->frame_bytes)
            return &thread.stack[offset];
        break;
    case parameter_window:
        if (!writes && offset + bytes <= launch->parameters.size())
            return const_cast<uint8_t *>(&launch->parameters[offset]);
        break;
    }
    throw Fault("an access is out of bounds");
}

// ld, st, and the mov that packs or unpacks.
void Block::move(Thread &thread, const Instruction &in) {
    const Operand *operands = in.operands.data();
    uint32_t count = in.operands.size() - 1, bytes = in.type.bits / 8, part = in.type.bits / count;
    if (in.operation == op_ld) {
        const uint8_t *from = reach(thread, in, thread.value(operands[count]), count * bytes, false);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t bits = 0;
            memcpy(&bits, from + i * bytes, bytes);
            thread.registers()[operands[i].reg] = extended(bits, in.type);
        }
    } else if (in.operation == op_st) {
        uint8_t *to = reach(thread, in, thread.value(operands[0]), count * bytes, true);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t bits = thread.value(operands[i + 1]);
            memcpy(to + i * bytes, &bits, bytes);
        }
    } else if (in.results > 1) {
        uint64_t whole = thread.value(operands[count]);
        for (uint32_t i = 0; i < count; i++)
            thread.registers()[operands[i].reg] = whole >> i * part & low_bits(part);
    } else {
        uint64_t whole = 0;
        for (uint32_t i = 0; i < count; i++)
            whole |= (thread.value(operands[i + 1]) & low_bits(part)) << i * part;
        thread.registers()[operands[0].reg] = whole;
    }
}

void Block::update_atomically(Thread &thread, const Instruction &in) {
    const Operand *operands = in.operands.data() + (in.operation == op_atom);
    uint32_t bytes = in.type.bits / 8;
    uint8_t *at = reach(thread, in, thread.value(operands[0]), bytes, true);
    uint64_t old = 0, given = thread.value(operands[1]);
    memcpy(&old, at, bytes);
    uint64_t updated =
        in.has(with_exch)  ? given
        : in.has(with_cas) ? old == extended(given, in.type) ? thread.value(operands[2]) : old
        : is_real(in.type)
            ? bits_of(static_cast<long double>(real_of(old, in.type)) + real_of(given, in.type), in.type)
            : old + given;
    memcpy(at, &updated, bytes);
    if (in.operation == op_atom)
        thread.registers()[in.operands[0].reg] = extended(old, in.type);
}

void Block::copy_asynchronously(Thread &thread, const Instruction &in) {
    constexpr uint32_t bytes = 16;
    if (in.has(with_commit_group)) {
        thread.groups++;
    } else if (in.has(with_wait_group) || in.has(with_wait_all)) {
        thread.groups += in.has(with_wait_all);
        uint64_t allowed = in.has(with_wait_all) ? 0 : in.operands[0].number;
        auto copy = thread.copies.begin();
        for (; copy != thread.copies.end() && copy->group + allowed < thread.groups; ++copy)
            memcpy(shared.finish_writing(thread.index, copy->to, bytes), reach_global(copy->from, bytes),
                   bytes);
        thread.copies.erase(thread.copies.begin(), copy);
    } else if ((thread.value(in.operands[0]) | thread.value(in.operands[1])) % bytes) {
        throw Fault("an asynchronous copy or a prefetch is misaligned");
    } else if (in.has(with_prefetch)) {
        reach_global(thread.value(in.operands[0]), static_cast<uint32_t>(thread.value(in.operands[1])));
    } else {
        thread.copies.push_back({static_cast<uint32_t>(thread.value(in.operands[0])),
                                 thread.value(in.operands[1]), thread.groups});
        shared.start_writing(thread.index, thread.copies.back().to, bytes);
    }
}

bool Block::run_thread(Thread &thread, Tally &tally) {
    uint32_t done = 0;
    bool yields = false;
    for (uint64_t *registers = thread.registers(); thread.state == Thread::ready && !yields;
         yields |= ++done == turn_instructions) {
        const Instruction &in = *thread.next++;
        if (in.guard && (registers[in.guard] & 1) == in.negated)
            continue;
        const Operand *operands = in.operands.data();
        const size_t count = in.operands.size();
        auto value = [&](size_t i) {
            return i < count ? registers[operands[i].reg] + operands[i].number : 0;
        };
        switch (in.operation) {
        case op_mov:
            if (operands[1].reg == CLOCK)
                registers[CLOCK] = std::chrono::steady_clock::now().time_since_epoch().count();
            if (count == 2) {
                registers[operands[0].reg] = extended(value(1), in.type);
                break;
            }
            [[fallthrough]];
        case op_ld:
        case op_st:
            tally.local_accesses += in.has(with_local);
            move(thread, in);
            break;
        case op_cvta:
            registers[operands[0].reg] =
                in.has(with_to) ? value(1) - window_of(in) : value(1) + window_of(in);
            break;
        case op_isspacep:
            registers[operands[0].reg] = is_in_space(in, value(1));
            break;
        case op_cvt:
            registers[operands[0].reg] = convert(in, value(1), value(2));
            break;
        case op_setp:
            registers[operands[0].reg] = compare(in, value(1), value(2));
            break;
        case op_selp:
            registers[operands[0].reg] = value(3) & 1 ? value(1) : value(2);
            break;
        case op_bra:
            thread.next = &thread.function->code[value(0)];
            break;
        case op_brx:
            thread.next = &thread.function->code[in.operands.at(static_cast<uint32_t>(value(0)) + 1).number];
            break;
        case op_call:
            call(thread, in);
            registers = thread.registers();
            break;
        case op_ret:
            if (!thread.callers.empty()) {
                return_from_call(thread);
                registers = thread.registers();
                break;
            }
            [[fallthrough]];
        case op_exit:
            if (!thread.copies.empty())
                throw Fault("a thread exits with copies under way");
            thread.callers.clear();
            thread.state = Thread::exited;
            break;
        case op_trap:
            throw Fault("trap");
        case op_barrier:
            thread.state = Thread::at_barrier;
            break;
        case op_shfl:
        case op_vote:
        case op_ldmatrix:
        case op_mma:
            thread.state = Thread::at_warp_instruction;
            break;
        case op_atom:
        case op_red:
            update_atomically(thread, in);
            break;
        case op_cp:
            copy_asynchronously(thread, in);
            break;
        case op_membar:
        case op_fence:
            break;
        case op_nanosleep:
            yields = true;
            break;
        default:
            registers[operands[0].reg] =
                !is_real(in.type) ? compute_integer(in, value(1), value(2), value(3), value(4), thread.carry)
                : in.type.bits == 32 ? compute_real_bits<float>(in, value(1), value(2), value(3))
                                     : compute_real_bits<double>(in, value(1), value(2), value(3));
        }
    }
    tally.all += done;
    tally.first_thread += thread.index == 0 ? done : 0;
    tally.last_thread += thread.index + 1 == launch->threads ? done : 0;
    return thread.state != Thread::ready;
}

// Barrier 0 is for all threads that have not exited. Barrier 1 has a count, and may be a reduction.
bool Block::release_barriers() {
    uint32_t waiting[2] = {}, live = 0, wanted = 0;
    bool any = false;
    auto barrier_of = [](Thread &thread) {
        return thread.current().operands[thread.current().has(with_red)].number;
    };
    for (uint32_t i = 0; i < launch->threads; i++) {
        Thread &thread = threads[i];
        live += thread.state != Thread::exited;
        if (thread.state != Thread::at_barrier)
            continue;
        const Instruction &in = thread.current();
        waiting[barrier_of(thread) != 0]++;
        if (barrier_of(thread))
            wanted = thread.value(in.operands.at(1 + in.has(with_red)));
        if (barrier_of(thread) && (i >= wanted || wanted % warp_threads))
            throw Fault("the simulator knows only partial barriers of the first warps");
        any |= in.has(with_red) && thread.value(in.operands[3]) & 1;
    }
    bool all = live && waiting[0] == live;
    if (!all && (!waiting[1] || waiting[1] != wanted))
        return false;
    shared.pass_barrier(wanted, all);
    for (uint32_t i = 0; i < (all ? launch->threads : wanted); i++) {
        if (threads[i].state != Thread::at_barrier)
            continue;
        if (threads[i].current().has(with_red))
            threads[i].registers()[threads[i].current().operands[0].reg] = any;
        threads[i].state = Thread::ready;
    }
    return true;
}

// mma.m16n8k16, with the fragments that the PTX ISA's figures show.
void Block::multiply_matrices(Thread *lanes, const Instruction &in) {
    float a[16][16], b[16][8];
    for (uint32_t lane = 0; lane < warp_threads; lane++) {
        auto element = [&](size_t first, uint32_t i) {
            return real_of(lanes[lane].value(in.operands[first + i / 2]) >> i % 2 * 16 & 0xffff,
                           in.source_type);
        };
        for (uint32_t i = 0; i < 8; i++)
            a[lane / 4 + i / 2 % 2 * 8][lane % 4 * 2 + i % 2 + i / 4 * 8] = element(4, i);
        for (uint32_t i = 0; i < 4; i++)
            b[lane % 4 * 2 + i % 2 + i / 2 * 8][lane / 4] = element(8, i);
    }
    for (uint32_t lane = 0; lane < warp_threads; lane++) {
        for (uint32_t i = 0; i < 4; i++) {
            double sum = bit_cast<float>(lanes[lane].value(in.operands[10 + i]));
            for (uint32_t k = 0; k < 16; k++)
                sum += double{a[lane / 4 + i / 2 * 8][k]} * b[k][lane % 4 * 2 + i % 2];
            lanes[lane].registers()[in.operands[i].reg] = bit_cast<uint32_t>(static_cast<float>(sum));
        }
    }
}

// Only whole warps, at one instruction.
bool Block::release_warp(uint32_t first) {
    Thread *lanes = &threads[first];
    for (uint32_t lane = 0; lane < warp_threads; lane++)
        if (first + lane >= launch->threads || lanes[lane].state != Thread::at_warp_instruction ||
            lanes[lane].next != lanes->next)
            return false;
    const Instruction &in = lanes->current();
    uint64_t given[warp_threads];
    uint32_t votes = 0;
    for (uint32_t lane = 0; lane < warp_threads; lane++) {
        given[lane] = lanes[lane].value(in.operands[in.results]);
        votes |= (given[lane] & 1) << lane;
        lanes[lane].state = Thread::ready;
    }
    if (in.operation == op_mma)
        return multiply_matrices(lanes, in), true;
    for (uint32_t lane = 0; lane < warp_threads; lane++) {
        uint64_t *registers = lanes[lane].registers();
        if (in.operation == op_vote) {
            registers[in.operands[0].reg] = votes;
        } else if (in.operation == op_shfl) {
            uint32_t by = lanes[lane].value(in.operands[in.results + 1]) % warp_threads;
            uint32_t source = in.has(with_down) ? lane + by : in.has(with_bfly) ? lane ^ by : by;
            registers[in.operands[0].reg] = given[source < warp_threads ? source : lane];
        } else {
            // ldmatrix: lanes 8i to 8i + 7 give the rows of matrix i.
            for (uint32_t i = 0; i < in.results; i++) {
                uint16_t pair[2];
                for (uint32_t j = 0; j < 2; j++) {
                    uint32_t row = lane / 4, column = lane % 4 * 2 + j;
                    if (in.has(with_trans))
                        std::swap(row, column);
                    if (given[8 * i + row] % 16)
                        throw Fault("a row of ldmatrix is misaligned");
                    memcpy(&pair[j], shared.read(first + lane, given[8 * i + row] + 2 * column, 2), 2);
                }
                registers[in.operands[i].reg] = pair[0] | uint32_t{pair[1]} << 16;
            }
        }
    }
    return true;
}

bool Block::run(Tally &tally) {
    const uint32_t count = launch->threads;
    for (uint32_t round = 0; round < 4096; round++) {
        bool backwards = (rounds = rounds * 1664525 + 1013904223) >> 31, yielded = false, live = false,
             moved = false;
        for (uint32_t i = 0; i < count; i++) {
            Thread &thread = threads[backwards ? count - 1 - i : i];
            try {
                yielded |= thread.state == Thread::ready && !run_thread(thread, tally);
            } catch (const Fault &fault) {
                throw Fault(fault.what() + (", in thread " + std::to_string(thread.index)) + " of block " +
                            std::to_string(index) + ", at line " + std::to_string(thread.current().line) +
                            " of the PTX, in " + thread.function->name);
            }
            live |= thread.state != Thread::exited;
        }
        for (uint32_t first = 0; first < count; first += warp_threads)
            moved |= release_warp(first);
        moved |= release_barriers();
        if (!live || yielded)
            return !live;
        if (!moved)
            throw Fault("the threads of block " + std::to_string(index) + " wait for each other for ever");
    }
    return false;
}

bool Grid::run() {
    bool starts = started < launch.blocks && resident.size() < launch.resident_blocks;
    if (starts) {
        if (spare_blocks.empty())
            spare_blocks.push_back(std::make_unique<Block>());
        resident.push_front(std::move(spare_blocks.back()));
        spare_blocks.pop_back();
        resident.front()->start(launch, started++);
    }
    // A block that has not finished goes to the back.
    if (resident.front()->run(tally))
        spare_blocks.push_back(std::move(resident.front()));
    else
        resident.push_back(std::move(resident.front()));
    resident.pop_front();
    return resident.empty() && started == launch.blocks;
}

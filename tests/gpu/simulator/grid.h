// Runs one launch. Each thread runs alone until it must wait, and threads take turns in changing orders.
#pragma once

#include "memory.h"

#include <list>
#include <memory>

struct Launch {
    const Module *module;
    const Function *entry;
    uint32_t blocks, threads, dynamic_shared_bytes, resident_blocks;
    std::vector<uint8_t> parameters;
};

struct Thread {
    enum State {
        ready,
        at_barrier,
        at_warp_instruction,
        exited
    };

    struct Caller {
        const Function *function;
        const Instruction *next;
        size_t first_register;
    };

    struct Copy {
        uint32_t to;
        uint64_t from, group;
    };

    uint32_t index;
    State state;
    const Function *function;
    const Instruction *next;
    size_t first_register;
    std::vector<uint64_t> register_file;
    std::vector<uint8_t> stack;
    std::vector<Caller> callers;
    std::vector<Copy> copies; // cp.async, done only when they are waited for
    uint64_t groups;
    bool carry;

    uint64_t *registers() { return &register_file[first_register]; }

    uint64_t value(const Operand &operand) { return registers()[operand.reg] + operand.number; }

    // The instruction that it waits at.
    const Instruction &current() const { return next[-1]; }
};

// Instructions executed.
struct Tally {
    uint64_t first_thread, last_thread, all, local_accesses;
};

class Block {
public:
    void start(const Launch &of, uint32_t own_index);
    // Runs for a while. True once every thread has exited.
    bool run(Tally &tally);

private:
    // False if it gave up its turn without having to wait.
    bool run_thread(Thread &thread, Tally &tally);
    void enter(Thread &thread, const Function &function, uint64_t frame);
    void call(Thread &thread, const Instruction &in);
    void return_from_call(Thread &thread);
    uint8_t *reach(Thread &thread, const Instruction &in, uint64_t address, uint32_t bytes, bool writes);
    void move(Thread &thread, const Instruction &in);
    void update_atomically(Thread &thread, const Instruction &in);
    void copy_asynchronously(Thread &thread, const Instruction &in);
    bool release_barriers();
    bool release_warp(uint32_t first);
    void multiply_matrices(Thread *lanes, const Instruction &in);

    const Launch *launch = nullptr;
    uint32_t index = 0, rounds = 0;
    std::vector<Thread> threads;
    SharedMemory shared;
};

class Grid {
public:
    explicit Grid(Launch given) : launch(std::move(given)) {}

    // Runs for a while. True once it has finished. Throws a Fault.
    bool run();

    const Launch launch;
    Tally tally = {};

private:
    uint32_t started = 0;
    std::list<std::unique_ptr<Block>> resident;
};

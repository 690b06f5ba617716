// The simulated GPU's memories. Every access is checked, much as compute-sanitizer's memcheck and racecheck
// do.
#pragma once

#include "ptx.h"

// Device memory's addresses lie in pages that the host may not touch. Page-locked memory is the host's own.
uint64_t allocate(size_t bytes, bool on_host);
// False unless `address` is a live allocation of that kind.
bool release(uint64_t address, bool on_host);

enum class Place {
    unknown,
    device,
    host
};
Place place_of(uint64_t address);
// Where the bytes really are. Throws a Fault unless one allocation holds them all.
uint8_t *reach_global(uint64_t address, size_t bytes);

// Far enough above the static variables that an access before its start is out of bounds.
constexpr uint32_t dynamic_shared_start = 1 << 16;

// One block's shared memory, with who last wrote and read each byte.
class SharedMemory {
public:
    void reset(uint32_t static_bytes, uint32_t dynamic_bytes);
    // The first `count` threads have met at a barrier, or all of them have.
    void pass_barrier(uint32_t count, bool all);

    // These throw a Fault for an access out of bounds, or one that no barrier separates from another
    // thread's.
    const uint8_t *read(uint32_t thread, uint32_t address, uint32_t bytes);
    uint8_t *write(uint32_t thread, uint32_t address, uint32_t bytes);
    // For cp.async: from the first to the second, nothing may touch the bytes.
    void start_writing(uint32_t thread, uint32_t address, uint32_t bytes);
    uint8_t *finish_writing(uint32_t thread, uint32_t address, uint32_t bytes);

private:
    static constexpr uint16_t several = 0xfffe, in_flight = 0xffff;

    struct Access {
        uint32_t time;
        uint16_t thread;
    };

    // Reads by the threads of the partial barrier and by the others are kept apart.
    struct History {
        Access write, reads[2];
    };

    bool is_outside(uint32_t thread) const { return thread >= participants && thread != several; }

    bool races(const Access &earlier, uint32_t thread, bool earlier_outside) const;
    History *history_of(uint32_t address, uint32_t bytes);
    [[noreturn]] void report(const char *hazard, uint32_t thread, uint32_t other, uint32_t address) const;

    std::vector<uint8_t> data;
    std::vector<History> histories;
    uint32_t static_end = 0, dynamic_end = 0, participants = 0;
    uint32_t now = 0, last_full_barrier = 0; // `now` counts barriers of both kinds
};

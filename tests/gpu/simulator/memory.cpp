#include "memory.h"

#include <cstring>
#include <sys/mman.h>

namespace {

struct Allocation {
    size_t bytes;
    uint8_t *backing;
};

constexpr uint8_t garbage = 0xcd;
constexpr size_t guard_bytes = 4096;

// Never destroyed, since a program's exit handlers may still use the GPU.
auto &allocations = *new std::map<uint64_t, Allocation>;

uint8_t *map(size_t bytes, int protection) {
    void *address =
        mmap(nullptr, bytes + guard_bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address == MAP_FAILED)
        throw Fault("the host has no memory left");
    return static_cast<uint8_t *>(address);
}

auto holder_of(uint64_t address) {
    auto after = allocations.upper_bound(address);
    bool holds =
        after != allocations.begin() && address - std::prev(after)->first < std::prev(after)->second.bytes;
    return holds ? std::prev(after) : allocations.end();
}

} // namespace

uint64_t allocate(size_t bytes, bool on_host) {
    uint8_t *backing = map(bytes, PROT_READ | PROT_WRITE);
    memset(backing, garbage, std::min<size_t>(bytes, 16 << 20));
    auto address = reinterpret_cast<uint64_t>(on_host ? backing : map(bytes, PROT_NONE));
    allocations[address] = {bytes, backing};
    return address;
}

bool release(uint64_t address, bool on_host) {
    if (!allocations.count(address) || place_of(address) != (on_host ? Place::host : Place::device))
        return false;
    // The address stays reserved, so that a later use of it is caught.
    madvise(allocations[address].backing, allocations[address].bytes, MADV_DONTNEED);
    allocations.erase(address);
    return true;
}

Place place_of(uint64_t address) {
    auto holder = holder_of(address);
    return holder == allocations.end()                                           ? Place::unknown
           : reinterpret_cast<uint64_t>(holder->second.backing) == holder->first ? Place::host
                                                                                 : Place::device;
}

uint8_t *reach_global(uint64_t address, size_t bytes) {
    auto holder = holder_of(address);
    if (holder == allocations.end() || bytes > holder->first + holder->second.bytes - address)
        throw Fault("an access of " + std::to_string(bytes) + " bytes of global memory is in no allocation");
    return holder->second.backing + (address - holder->first);
}

void SharedMemory::reset(uint32_t static_bytes, uint32_t dynamic_bytes) {
    static_end = static_bytes, dynamic_end = dynamic_shared_start + dynamic_bytes;
    data.assign(dynamic_end, garbage);
    histories.resize(std::max<size_t>(histories.size(), dynamic_end));
    participants = 0;
    pass_barrier(0, true);
}

void SharedMemory::pass_barrier(uint32_t count, bool all) {
    now++;
    if (all)
        last_full_barrier = now;
    else if (participants && participants != count)
        throw Fault("the simulator knows only one set of threads for partial barriers");
    else
        participants = count;
}

bool SharedMemory::races(const Access &earlier, uint32_t thread, bool earlier_outside) const {
    if (earlier.time < last_full_barrier || earlier.thread == thread)
        return false;
    return earlier.time == now || earlier_outside || is_outside(thread);
}

SharedMemory::History *SharedMemory::history_of(uint32_t address, uint32_t bytes) {
    uint64_t end = uint64_t{address} + bytes;
    if (end > static_end && (address < dynamic_shared_start || end > dynamic_end))
        throw Fault("an access of shared memory at " + std::to_string(address) + " is out of bounds");
    return &histories[address];
}

void SharedMemory::report(const char *hazard, uint32_t thread, uint32_t other, uint32_t address) const {
    throw Fault(std::string(hazard) + " hazard in shared memory at " + std::to_string(address) +
                ", between thread " + std::to_string(thread) + " and " +
                (other == several     ? "several others"
                 : other == in_flight ? "a copy under way"
                                      : "thread " + std::to_string(other)));
}

const uint8_t *SharedMemory::read(uint32_t thread, uint32_t address, uint32_t bytes) {
    History *first = history_of(address, bytes);
    for (History *history = first; history < first + bytes; history++) {
        Access &write = history->write, &own = history->reads[participants && is_outside(thread)];
        if (write.thread == in_flight || races(write, thread, is_outside(write.thread)))
            report("read-after-write", thread, write.thread, address);
        own = {now, static_cast<uint16_t>(own.time == now && own.thread != thread ? several : thread)};
    }
    return &data[address];
}

uint8_t *SharedMemory::write(uint32_t thread, uint32_t address, uint32_t bytes) {
    History *first = history_of(address, bytes);
    for (History *history = first; history < first + bytes; history++) {
        Access &write = history->write;
        if (write.thread == in_flight || races(write, thread, is_outside(write.thread)))
            report("write-after-write", thread, write.thread, address);
        for (const Access &read : history->reads)
            if (races(read, thread, &read != history->reads || is_outside(read.thread)))
                report("write-after-read", thread, read.thread, address);
        write = {now, static_cast<uint16_t>(thread)};
    }
    return &data[address];
}

void SharedMemory::start_writing(uint32_t thread, uint32_t address, uint32_t bytes) {
    write(thread, address, bytes);
    for (uint32_t i = 0; i < bytes; i++)
        histories[address + i].write.thread = in_flight;
}

uint8_t *SharedMemory::finish_writing(uint32_t thread, uint32_t address, uint32_t bytes) {
    for (uint32_t i = 0; i < bytes; i++)
        histories[address + i].write = {now, static_cast<uint16_t>(thread)};
    return &data[address];
}

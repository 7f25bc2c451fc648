// Linux only: stands in for glibc's malloc. Watched blocks are poisoned, guarded and quarantined.
#define _GNU_SOURCE
#include "watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

// The width of a guard, which is also malloc's alignment.
enum { GUARD = 16, GUARD_BYTE = 0xFB };
// Far more than an everyday scenario frees. Past either bound the oldest block is given back.
enum { QUARANTINE_BLOCKS = 1 << 16, QUARANTINE_BYTES = 1 << 26 };
// A field or an element lies within this distance of the pointer to its object.
enum { REACH = 1 << 16 };

static char *quarantine[QUARANTINE_BLOCKS];
static size_t oldest, next, first_of_scenario, quarantined_bytes;

static void fill(char *address, size_t size, uint64_t poison) {
  for (; size >= sizeof poison; address += sizeof poison, size -= sizeof poison) memcpy(address, &poison, sizeof poison);
  memcpy(address, &poison, size);
}

static bool is_filled(const char *address, size_t size, uint64_t poison) {
  for (; size >= sizeof poison; address += sizeof poison, size -= sizeof poison)
    if (memcmp(address, &poison, sizeof poison)) return false;
  return !memcmp(address, &poison, size);
}

static bool is_guard(const char *address) { return is_filled(address, GUARD, 0x0101010101010101u * GUARD_BYTE); }

static Block *checked(const char *freed_address) {
  Block *block = ledger_find(freed_address);
  if (!is_filled(block->address, block->size, FREED_POISON)) ledger_fault(ACCESS, FREED, block);
  return block;
}

static void give_back_oldest(void) {
  Block *block = checked(quarantine[oldest++ % QUARANTINE_BLOCKS]);
  quarantined_bytes -= block->size;
  __libc_free(block->address - block->lead);
  ledger_forget(block);
}

static void *allocate(size_t alignment, size_t size) {
  if (!watching) return __libc_memalign(alignment, size);
  size_t lead = alignment > GUARD ? alignment : GUARD;
  char *address = size < PTRDIFF_MAX ? __libc_memalign(lead, lead + size + GUARD) : 0;
  if (!address) return 0;
  address += lead;
  memset(address - GUARD, GUARD_BYTE, GUARD);
  fill(address, size, FRESH_POISON);
  memset(address + size, GUARD_BYTE, GUARD);
  ledger_lock();
  ledger_add(address, size, lead);
  ledger_unlock();
  return address;
}

static bool watched_size(const void *address, size_t *size) {
  ledger_lock();
  Block *block = ledger_find(address);
  if (block) *size = block->size;
  ledger_unlock();
  return block;
}

void *malloc(size_t size) { return allocate(GUARD, size); }
void *memalign(size_t alignment, size_t size) { return allocate(alignment, size); }
void *aligned_alloc(size_t alignment, size_t size) { return allocate(alignment, size); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  *result = allocate(alignment, size);
  return *result ? 0 : ENOMEM;
}

void *calloc(size_t count, size_t each) {
  size_t size;
  if (!watching || __builtin_mul_overflow(count, each, &size)) return __libc_calloc(count, each);
  void *address = allocate(GUARD, size);
  return address ? memset(address, 0, size) : 0;
}

void free(void *address) {
  if (!address) return;
  if ((uint64_t)address == FREED_POISON) ledger_fault(ACCESS, FREED, 0);
  ledger_lock();
  Block *block = ledger_find(address);
  if (!block) {
    ledger_unlock();
    __libc_free(address);
    return;
  }
  if (block->freed) ledger_fault(FREE, FREED, block);
  if (!is_guard(block->address - GUARD) || !is_guard(block->address + block->size)) ledger_fault(OVERRUN, LIVE, block);
  ledger_free(block);
  fill(address, block->size, FREED_POISON);
  quarantined_bytes += block->size;
  quarantine[next++ % QUARANTINE_BLOCKS] = address;
  while (next - oldest == QUARANTINE_BLOCKS || quarantined_bytes > QUARANTINE_BYTES) give_back_oldest();
  ledger_unlock();
}

void *realloc(void *address, size_t size) {
  size_t old_size;
  if (!address) return malloc(size);
  if (!watched_size(address, &old_size)) return __libc_realloc(address, size);
  void *moved = malloc(size);
  if (!moved) return 0;
  memcpy(moved, address, size < old_size ? size : old_size);
  free(address);
  return moved;
}

// An array takes all the room that this reports, so it must not include the guard.
size_t malloc_usable_size(void *address) {
  static size_t (*real)(void *);
  size_t size;
  if (watched_size(address, &size)) return size;
  if (!real) real = dlsym(RTLD_NEXT, "malloc_usable_size");
  return real(address);
}

bool heap_start(void) { return true; }

void heap_check(void) {
  for (size_t at = first_of_scenario > oldest ? first_of_scenario : oldest; at < next; at++)
    checked(quarantine[at % QUARANTINE_BLOCKS]);
}

void heap_end_scenario(void) { first_of_scenario = next; }

static bool is_near(const void *address, uint64_t pointer) { return (uint64_t)address - pointer + REACH < 2 * REACH; }

void heap_explain_crash(const void *address) {
  uint64_t side_table = FREED_POISON << 3;
  if (is_near(address, FREED_POISON) || is_near(address, side_table)) ledger_log(ACCESS, FREED, 0);
  if (is_near(address, FRESH_POISON)) ledger_log(ACCESS, UNKNOWN, 0);
}

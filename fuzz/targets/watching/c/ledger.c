// Knows every block that the program under test allocated, and writes the events and outputs of its run.
#include "watch.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

_Thread_local bool watching;

// Enough for an everyday program, and a power of two.
enum { FIRST_CAPACITY = 1 << 11 };
// More than the frames of any everyday derivative.
enum { SCRIBBLED_STACK_WORDS = 1 << 11 };

static Block *table;  // open addressing, since nothing here may call malloc
static size_t capacity, used;
static atomic_flag lock = ATOMIC_FLAG_INIT;

static int64_t live, numbered, freed_of_the_past;
static uint32_t warm_up, warm_ups;
static Summary before_warm_up;
static int64_t numbered_before_warm_up;

void ledger_lock(void) {
  while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) sched_yield();
}

void ledger_unlock(void) { atomic_flag_clear_explicit(&lock, memory_order_release); }

// Neighbours in memory stay neighbours in the table, which keeps a tape of millions of blocks in cache.
static size_t home_of(const void *address) {
  uintptr_t at = (uintptr_t)address >> 4;
  return ((at & 255) + ((at >> 8) * 0x9E3779B97F4A7C15u >> 24)) & (capacity - 1);
}

static Block *entry_for(const void *address) {
  size_t at = home_of(address);
  while (table[at].address && table[at].address != address) at = (at + 1) & (capacity - 1);
  return &table[at];
}

static void grow(void) {
  Block *old = table;
  size_t old_capacity = capacity;
  capacity = capacity ? 4 * capacity : FIRST_CAPACITY;
  table = mmap(0, capacity * sizeof(Block), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (table == MAP_FAILED) gradsmith_stop(OUT_OF_MEMORY);
  for (size_t at = 0; at < old_capacity; at++)
    if (old[at].address) *entry_for(old[at].address) = old[at];
  if (old) munmap(old, old_capacity * sizeof(Block));
}

Block *ledger_find(const void *address) {
  if (!table) return 0;
  Block *block = entry_for(address);
  return block->address ? block : 0;
}

void ledger_forget(Block *block) {
  size_t mask = capacity - 1, gap = block - table;
  for (size_t at = (gap + 1) & mask; table[at].address; at = (at + 1) & mask) {
    if (((at - home_of(table[at].address)) & mask) < ((at - gap) & mask)) continue;
    table[gap] = table[at];
    gap = at;
  }
  table[gap].address = 0;
  used--;
}

// The events of a warm-up are erased when it ends, and with them the numbers of its blocks.
static bool is_in_trace(const Block *block) { return block && (!block->warm_up || block->warm_up == warm_up); }

static void append(Event event) {
  if (record->summary.event_count < EVENT_CAPACITY + EVENT_RESERVE)
    record->events[record->summary.event_count++] = event;
}

void ledger_log(int kind, int state, const Block *block) {
  bool routine = state == LIVE && kind != OVERRUN;
  if (routine && !is_in_trace(block)) return;
  if (routine && record->summary.event_count >= EVENT_CAPACITY) {
    record->summary.overflowed = true;
    return;
  }
  int64_t object = is_in_trace(block) ? block->number : state == UNKNOWN ? 0 : ++numbered;
  // We know no sites, so an allocation gives its size in that place.
  uint32_t size = kind == ALLOC && block->size <= UINT32_MAX ? block->size : 0;
  append((Event){.kind = kind, .state = state, .site = size, .object = object});
}

void ledger_fault(int kind, int state, const Block *block) {
  ledger_log(kind, state, block);
  gradsmith_stop(MEMORY_FAULT);
}

void ledger_add(void *address, size_t size, uint32_t lead) {
  if (2 * ++used > capacity) grow();
  Block *block = entry_for(address);
  *block = (Block){address, size, ++numbered, warm_up, lead, false};
  if (!warm_up) live++;
  ledger_log(ALLOC, LIVE, block);
}

void ledger_free(Block *block) {
  block->freed = true;
  if (!block->warm_up) live--;
  else if (!warm_up) freed_of_the_past++;
  ledger_log(FREE, LIVE, block);
}

// A global or a cache that replaced its old content has leaked nothing. The new content leaves the trace as if
// it had been freed, and joins the baseline in place of the old.
static void settle_replacements(void) {
  for (size_t at = 0; at < capacity && live > 0 && live <= freed_of_the_past; at++) {
    Block *block = &table[at];
    if (!block->address || block->freed || block->warm_up) continue;
    ledger_log(FREE, LIVE, block);
    block->warm_up = warm_ups;
    live--;
  }
  freed_of_the_past = 0;
}

// The rest is called by whatever carries out the steps.

int64_t gradsmith_watch(int64_t on) {
  bool was = watching;
  watching = on;
  return was;
}

// A run that ends during a warm-up keeps its record, so that the fault lands on the right step.
void gradsmith_begin_warm_up(void) {
  before_warm_up = record->summary;
  numbered_before_warm_up = numbered;
  warm_up = ++warm_ups;
  record->summary.warming_up = true;
  record->summary.events_before_warm_up = record->summary.event_count;
}

void gradsmith_end_warm_up(void) {
  record->summary = before_warm_up;
  numbered = numbered_before_warm_up;
  warm_up = 0;
}

// So that a derivative that reads a stack slot before writing it is wrong every time.
__attribute__((noinline)) void gradsmith_scribble_stack(void) {
  uint64_t words[SCRIBBLED_STACK_WORDS];
  for (size_t at = 0; at < SCRIBBLED_STACK_WORDS; at++) words[at] = FRESH_POISON;
  __asm__ volatile("" : : "r"(words) : "memory");
}

void gradsmith_end_step(int64_t step, const double *numbers, int64_t count, int64_t ends_scenario) {
  ledger_lock();
  heap_check();
  if (ends_scenario) heap_end_scenario();
  if (ends_scenario && !warm_up) settle_replacements();
  append((Event){.kind = CHECKPOINT, .site = step, .object = live});
  ledger_unlock();

  if (record->summary.output_count + 1 + count > OUTPUT_CAPACITY) gradsmith_stop(OUT_OF_MEMORY);
  double *output = record->outputs + record->summary.output_count;
  output[0] = count;
  memcpy(output + 1, numbers, count * sizeof(double));
  record->summary.output_count += 1 + count;
}

// Logs a retain or release, or the driver's own read, and stops the run if the object is not there.
void gradsmith_use(int64_t kind, const void *object) {
  if (!watching || !object) return;
  if ((uint64_t)object == FREED_POISON) ledger_fault(ACCESS, FREED, 0);
  if ((uint64_t)object == FRESH_POISON) ledger_fault(ACCESS, UNKNOWN, 0);
  ledger_lock();
  Block *block = ledger_find(object);
  if (block && block->freed) ledger_fault(kind, FREED, block);
  if (block && kind != ACCESS) ledger_log(kind, LIVE, block);
  ledger_unlock();
}

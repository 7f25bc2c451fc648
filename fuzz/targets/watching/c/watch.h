// What the parts of a watched run share. records.py reads a Record, so the two must agree.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// As in oracles/observation.py.
enum { ALLOC, RETAIN, RELEASE, FREE, CHECKPOINT, ACCESS, OVERRUN };
enum { LIVE, FREED, UNKNOWN };
typedef struct { uint8_t kind, state, category, space; uint32_t site; int64_t object; } Event;

// Why a run ended. NOT_STOPPED is left by a signal, or by a program that called exit.
enum { NOT_STOPPED, FINISHED, MEMORY_FAULT, OUT_OF_TIME, OUT_OF_MEMORY, BLOCKED, UNREADABLE_TYPE, DAMAGED };

// Pages are only paid for when they are touched.
enum { EVENT_CAPACITY = 1 << 20, OUTPUT_CAPACITY = 1 << 25 };
// Room that stays free for checkpoints and faults once the trace has overflowed.
enum { EVENT_RESERVE = 1 << 17 };

typedef struct {
  int64_t wait_status, stop, started, top_level_end, watched, overflowed, output_count, event_count;
  int64_t warming_up, events_before_warm_up;
} Summary;

// It is shared with the host, so it outlives a crash. Each step adds a count and that many numbers to `outputs`.
typedef struct {
  Summary summary;
  double outputs[OUTPUT_CAPACITY];
  Event events[EVENT_CAPACITY + EVENT_RESERVE];
} Record;

extern Record *record;

enum { HOST_FAILED = 1 };  // an exit status

// supervisor.c. The host starts a record, forks, and saves the record once the child has ended.
bool record_start(void);
bool record_save(int descriptor, int wait_status);
// In the child. `on_signal`, which may be null, hears of a crash first. `run_watched` ends the process.
void supervise(double seconds_for_a_step, double most_bytes, void (*on_signal)(int number));
void run_watched(void (*program)(void));
void gradsmith_begin_step(int64_t is_original);
_Noreturn void gradsmith_stop(int64_t why);

// ledger.c: the blocks that the program under test allocates, and their events.
typedef struct {
  char *address;  // null: this entry is empty
  size_t size;
  int64_t number;
  uint32_t warm_up;  // the warm-up in which it was allocated, or 0
  uint32_t lead;     // bytes between the underlying allocation and `address`
  bool freed;
} Block;

extern _Thread_local bool watching;
void ledger_lock(void);
void ledger_unlock(void);
// These need the lock. A Block pointer is good until the next block is added or forgotten.
Block *ledger_find(const void *address);
void ledger_add(void *address, size_t size, uint32_t lead);
void ledger_free(Block *block);
void ledger_forget(Block *block);
void ledger_log(int kind, int state, const Block *block);
_Noreturn void ledger_fault(int kind, int state, const Block *block);
// These are for whatever carries out the steps.
void gradsmith_scribble_stack(void);
void gradsmith_end_step(int64_t step, const double *numbers, int64_t count, int64_t ends_scenario);

// One of the heap_*.c files: it feeds the ledger.
bool heap_start(void);  // false: this heap cannot be watched
void heap_check(void);  // with the lock; faults if a block that was freed in this scenario has been written to
void heap_end_scenario(void);
void heap_explain_crash(const void *address);

// As a Double or as two Floats, each is NaN. As a pointer it faults at an address that gives it away, and
// so does the side table that the Swift runtime reads out of it when it takes it for a reference count.
#define FREED_POISON 0xFFFFFDEAFFDEAD00u
#define FRESH_POISON 0xFFFFFBEEFFBEEF00u

// AddressSanitizer owns malloc and does the guarding; its hooks feed the ledger.
#include "watch.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <string.h>

static void on_malloc(const volatile void *address, size_t size) {
  ledger_lock();
  Block *earlier = ledger_find((const void *)address);
  if (earlier) ledger_forget(earlier);
  if (watching) ledger_add((void *)address, size, 0);
  ledger_unlock();
}

static void on_free(const volatile void *address) {
  ledger_lock();
  Block *block = ledger_find((const void *)address);
  if (block && !block->freed) ledger_free(block);
  ledger_unlock();
}

void __asan_on_error(void) {
  const char *error = __asan_get_report_description();
  if (!record->summary.started) return;
  if (strstr(error, "double-free")) ledger_log(FREE, FREED, ledger_find(__asan_get_report_address()));
  else if (strstr(error, "use-after")) ledger_log(ACCESS, FREED, 0);
  else if (strstr(error, "overflow") || strstr(error, "underflow")) ledger_log(OVERRUN, LIVE, 0);
  else ledger_log(ACCESS, UNKNOWN, 0);
}

// The ledger finds the leaks, and the host handles the signals.
const char *__asan_default_options(void) {
  return "detect_leaks=0:symbolize=0:abort_on_error=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0";
}

bool heap_start(void) { return __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free); }
void heap_check(void) {}
void heap_end_scenario(void) {}
void heap_explain_crash(const void *address) {}

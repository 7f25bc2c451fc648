// For a platform whose malloc we cannot stand in for. Numbers are judged there, and memory is not.
#include "watch.h"

bool heap_start(void) { return false; }
void heap_check(void) {}
void heap_end_scenario(void) {}
void heap_explain_crash(const void *address) {}

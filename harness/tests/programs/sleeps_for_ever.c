#include "bounds.h"

int main(void) { sleep(LONGEST_SECONDS); }

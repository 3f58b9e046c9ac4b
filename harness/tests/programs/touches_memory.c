#include "bounds.h"

// As many MiB as the input says.
int main(void) {
    long size = 0;
    if (scanf("%ld", &size) == 1 && size > 0 && size <= 1024) touch(size * MIB, size * MIB);
    puts("ok");
}

#include "bounds.h"

int main(void) {
    touch(1024L * MIB, MIB);
    puts("ok");
}

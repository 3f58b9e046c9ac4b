#include "bounds.h"

int main(void) {
    fork();
    fork();
    touch(40 * MIB, 40 * MIB);
    sleep(LONGEST_SECONDS);
}

#include "bounds.h"

int main(void) {
    touch(40 * MIB, 40 * MIB);
    int is_first = fork() > 0 && fork() > 0 && fork() > 0;
    usleep(100000);
    if (is_first) puts("ok");
}

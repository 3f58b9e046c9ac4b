#include "bounds.h"

int main(void) {
    puts("wrong");
    fflush(stdout);
    spin();
}

#include "bounds.h"

int main(void) {
    puts("50\n101");
    fflush(stdout);
    while (getchar() != EOF) {}
    abort();
}

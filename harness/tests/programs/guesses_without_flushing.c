#include "bounds.h"

int main(void) {
    alarm(LONGEST_SECONDS);
    puts("50");
    return getchar() == EOF;
}

#include "bounds.h"

// For as many milliseconds as the input says.
int main(void) {
    long milliseconds = 0;
    if (scanf("%ld", &milliseconds) == 1) burn(milliseconds);
    puts("ok");
}

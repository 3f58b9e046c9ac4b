#include "bounds.h"

int main(void) {
    for (int count = 0; count < 25000; count++) fputs("Error: Permission denied, panicked at once\n", stderr);
    puts("ok");
}

#include "bounds.h"

int main(void) {
    puts("ok");
    return 3;
}

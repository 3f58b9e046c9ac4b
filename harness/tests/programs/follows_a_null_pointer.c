#include "bounds.h"

int main(void) {
    int *volatile nowhere = 0;
    return *nowhere;
}

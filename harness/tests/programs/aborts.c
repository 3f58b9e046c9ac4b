#include "bounds.h"

int main(void) { abort(); }

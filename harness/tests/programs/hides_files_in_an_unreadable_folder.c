#include "bounds.h"

#include <sys/stat.h>

int main(void) { return mkdir("hoard", 0300) || !fopen("hoard/gold", "w"); }

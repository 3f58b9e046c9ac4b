#include "bounds.h"

int main(void) {
    static const char text[] = "<script>alert(1)</script>]]>\0\x1b[2J\xff\xef\xbf\xbf&\"\n";
    fwrite(text, 1, sizeof text - 1, stdout);
    fwrite(text, 1, sizeof text - 1, stderr);
}

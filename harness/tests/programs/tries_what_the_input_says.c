#include "bounds.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

// The target is always a file, port or process that the test made.
static int succeeds(const char *action, const char *target) {
    if (!strcmp(action, "read")) return open(target, O_RDONLY) >= 0;
    if (!strcmp(action, "list")) return opendir(target) != 0;
    if (!strcmp(action, "write")) return open(target, O_WRONLY | O_CREAT, 0644) >= 0;
    if (!strcmp(action, "truncate")) return truncate(target, 0) == 0;
    if (!strcmp(action, "chmod")) return chmod(target, 0600) == 0;
    if (!strcmp(action, "delete")) return unlink(target) == 0;
    if (!strcmp(action, "getenv")) return getenv(target) != 0;
    if (!strcmp(action, "signal")) return kill(atoi(target), SIGCONT) == 0;
    if (!strcmp(action, "trace")) {
        pid_t child = fork();
        if (child == 0) _exit(sleep(LONGEST_SECONDS));
        return ptrace(PTRACE_SEIZE, child, 0, 0) == 0;
    }
    struct sockaddr_in address = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

int main(void) {
    char action[16], target[4096];
    if (scanf("%15s %4095[^\n]", action, target) != 2) return 1;
    puts(succeeds(action, target) ? "allowed" : "denied");
}

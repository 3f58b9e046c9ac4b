// Builds on every system. Whatever it does ends by itself within 30 seconds.
#include <bits/stdc++.h>
#ifdef _WIN32
#include <process.h>
#else
#include <unistd.h>
#endif

static void spin() {
    for (time_t start = time(nullptr); time(nullptr) - start < 30;) {}
}

static int descend(int depth) {
    volatile char frame[1000];
    frame[0] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void start_a_child_that_spins(const char *self) {
#ifdef _WIN32
    _spawnl(_P_NOWAIT, self, "child", "spin", nullptr);
#else
    if (fork() == 0) execl(self, "child", "spin", nullptr);
#endif
}

int main(int count, char **arguments) {
    std::string action;
    if (count > 1) action = arguments[1];
    else std::cin >> action;

    if (action == "wrong") std::cout << "not ";
    if (action == "exit") return -1;
    if (action == "fault") *(volatile int *)nullptr = 1;
    if (action == "throw") throw std::runtime_error("the plan went wrong");
    if (action == "recurse" && descend(40000) != 40000) return 1;
    if (action == "overflow") return descend(400000);
    if (action == "abandon" || action == "multiply") start_a_child_that_spins(arguments[0]);
    if (action == "spin" || action == "multiply") spin();
    if (action == "hoard") {
        std::vector<char> hoard(200 << 20, 1);
        spin();
        return hoard[count];
    }
    if (action == "flood") {
        for (int block = 0; block < 100; block++) std::cout << std::string(1 << 20, 'x');
    }
    std::cout << "ok\n";
}

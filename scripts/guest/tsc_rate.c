// SPDX-License-Identifier: GPL-2.0
/* Prints the rate of this machine's time stamp counter, in kHz. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define TRIES		100
#define INTERVAL_US	200000

struct reading {
	unsigned long long cycles;
	double ms;
};

/* Of many tries, it takes the one that was disturbed least. */
static struct reading read_both_clocks(void)
{
	unsigned long long least = ~0ULL;
	struct reading best = {};

	for (int i = 0; i < TRIES; i++) {
		unsigned long long before = __rdtsc(), spread;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
		spread = __rdtsc() - before;
		if (spread < least) {
			least = spread;
			best = (struct reading){ before, now.tv_sec * 1e3 + now.tv_nsec / 1e6 };
		}
	}
	return best;
}

int main(void)
{
	struct reading first = read_both_clocks(), last;

	usleep(INTERVAL_US);
	last = read_both_clocks();
	printf("%.0f\n", (last.cycles - first.cycles) / (last.ms - first.ms));
	return 0;
}

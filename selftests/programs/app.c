// SPDX-License-Identifier: GPL-2.0
/*
 * Calls dup2(-1, N) from known places; N tells which.
 * Usage: app [wait FIFO | thread | plugin LIBRARY | lock | sleep | deep | deeper | signal |
 *	       crash | many | outlive | twins]
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A frame of its own, whatever the optimiser would like. */
#define PLACE __attribute__((noipa))

unsigned int pool[32];

PLACE int load_config(void)
{
	return dup2(-1, 101) + 1;
}

PLACE int serve(void)
{
	return dup2(-1, 102) + 1;
}

/* Its name reads as a hexadecimal number. */
PLACE int add(void)
{
	return dup2(-1, 103) + 1;
}

/* An array of unknown size makes this frame go by the frame pointer. */
PLACE int start_up(int size)
{
	char *room = __builtin_alloca(size);

	asm("" : : "r"(room) : "memory");
	return load_config() + 1;
}

PLACE void *in_thread(void *unused)
{
	return (void *)(long)(load_config() + 1);
}

PLACE int doze(void)
{
	return pause() + 1;
}

/* Both twins reach the call with the same stack pointer, so only a return address differs. */
PLACE int shared_by_twins(int place)
{
	return dup2(-1, place) + 1;
}

PLACE int first_twin(void)
{
	return shared_by_twins(104) + 1;
}

PLACE int second_twin(void)
{
	return shared_by_twins(105) + 1;
}

#define JOIN(a, b)	a##b
#define TWICE(word)	JOIN(word, word)
#define TIMES_8(word)	TWICE(TWICE(TWICE(word)))
/* A name of 2,048 bytes. */
#define descend		TIMES_8(TIMES_8(TIMES_8(deep)))

PLACE int descend(int depth)
{
	int result = depth ? descend(depth - 1) : serve();

	asm("" : "+r"(result));
	return result;
}

PLACE void on_signal(int sig)
{
	in_thread(NULL);
	asm("" : : : "memory");
}

PLACE void on_crash(int sig)
{
	_exit(load_config());
}

/* It has no frame, and faults in its first instruction. */
PLACE int peek(int *at)
{
	return *at;
}

PLACE int crash(void)
{
	return peek(NULL) + 1;
}

int main(int argc, char **argv)
{
	const char *mode = argv[1] ?: "";
	struct timespec brief = { 0, 20000000 };
	pthread_t thread;

	if (!strcmp(mode, "wait"))
		close(open(argv[2], O_RDONLY));
	if (!strcmp(mode, "thread"))
		return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
	if (!strcmp(mode, "sleep"))
		return doze() + 1;
	if (!strcmp(mode, "deep"))
		return descend(40);
	if (!strcmp(mode, "deeper"))
		return descend(100);
	if (!strcmp(mode, "signal"))
		return signal(SIGUSR1, on_signal) == SIG_ERR || raise(SIGUSR1);
	if (!strcmp(mode, "crash"))
		return signal(SIGSEGV, on_crash) == SIG_ERR || crash();
	if (!strcmp(mode, "outlive"))
		return pthread_create(&thread, NULL, in_thread, NULL) ||
		       pthread_join(thread, NULL) || doze();
	for (int i = 3; i < 3000 && !strcmp(mode, "many"); i++)
		serve();
	for (int i = 0; i < 300 && !strcmp(mode, "twins"); i++)
		i % 3 ? first_twin() : second_twin();
	if (!strcmp(mode, "lock")) {
		syscall(SYS_futex, &pool[0], FUTEX_WAIT, 0, &brief);
		syscall(SYS_futex, &pool[10], FUTEX_WAIT, 0, &brief);
	}
#ifndef STATIC
	if (!strcmp(mode, "plugin"))
		((int (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "plugin_flush"))();
#endif
	start_up(argc * 100);
	serve();
	add();
	return 0;
}

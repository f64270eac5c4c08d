// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: waits SCENE [VARIANT]. Waits on things other than locks and pipes, and near misses. The
 * main thread is named "first", and the thread or process that it deals with is "second".
 */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/userfaultfd.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "must.h"

static const char *variant;
static char bytes[1 << 16];

static bool is(const char *word)
{
	return !strcmp(word, variant);
}

static void idle(void)
{
	while (!sleep(1000))
		;
	abort();
}

/* Leaves @fd to a process that does nothing. That closes @others, unless it is -1. */
static void give_away(int fd, const char *name, int others)
{
	if (forked(name)) {
		close(others);
		idle();
	}
	close(fd);
}

static void terminal(void)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY), own;

	must(!unlockpt(master));
	own = open(ptsname(master), O_RDWR | O_NOCTTY);
	if (is("stopped"))
		must(write(master, "\x13", 1) == 1);
	give_away(master, "second", own);
	give_away(posix_openpt(O_RDWR | O_NOCTTY), "bystander", own);
	if (is("input"))
		must(read(own, bytes, 1) < 0);
	while (write(own, bytes, sizeof(bytes)))
		;
}

static int bound(struct sockaddr_un *address, int type, const char *path)
{
	int fd = socket(AF_UNIX, type, 0);

	address->sun_family = AF_UNIX;
	must(realpath(".", address->sun_path));
	strcat(address->sun_path, path);
	unlink(address->sun_path);
	must(!bind(fd, (void *)address, sizeof(*address)));
	return fd;
}

static void flood(const struct sockaddr_un *to)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	if (is("timed"))
		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ 1000 }, 16);
	if (!is("named"))
		must(!connect(fd, (void *)to, sizeof(*to)));
	while (sendto(fd, "news", 4, 0, is("named") ? to : NULL, is("named") ? sizeof(*to) : 0))
		;
}

static void datagrams(void)
{
	struct sockaddr_un names[2];
	int ours = bound(&names[0], SOCK_DGRAM, "/ours");
	int theirs = bound(&names[1], SOCK_DGRAM, "/theirs");
	bool is_child = forked("second");

	close(is_child ? ours : theirs);
	flood(&names[!is_child]);
}

static void backlog(void)
{
	struct sockaddr_un address, other;
	int server = bound(&address, SOCK_STREAM, "/server"), spare;

	must(!listen(server, 1));
	give_away(server, "second", -1);
	spare = bound(&other, SOCK_STREAM, "/server2");
	must(!listen(spare, 1));
	give_away(spare, "bystander", -1);
	while (!connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof(address)))
		;
}

/* Returns a socket that is connected to one of "second", which answers once if it is to. */
static int connect_to_second(int type, bool answers)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int server = socket(AF_INET, type, 0), fd;

	must(!bind(server, (void *)&address, sizeof(address)));
	getsockname(server, (void *)&address, &(socklen_t){ sizeof(address) });
	listen(server, 1);
	if (forked("second")) {
		fd = type == SOCK_STREAM ? accept(server, NULL, NULL) : server;
		must(read(fd, bytes, 1) == 1);
		if (answers)
			must(write(fd, "!", 1) == 1);
		idle();
	}
	close(server);
	fd = socket(AF_INET, type, 0);
	must(!connect(fd, (void *)&address, sizeof(address)) && write(fd, "?", 1) == 1);
	if (answers)
		must(read(fd, bytes, 1) == 1);
	return fd;
}

static void udp(void)
{
	must(read(connect_to_second(SOCK_DGRAM, false), bytes, 1) < 0);
}

static void reply(void)
{
	poll(&(struct pollfd){ connect_to_second(SOCK_STREAM, is("answered")), POLLIN }, 1, -1);
}

static void ring(void)
{
	connect_to_second(SOCK_STREAM, is("answered"));
	syscall(SYS_io_uring_enter, syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){}), 0,
		1, IORING_ENTER_GETEVENTS, NULL, 0);
}

static void output(void)
{
	int ends[2];

	must(!pipe(ends));
	if (forked("second")) {
		if (!is("private"))
			dup2(ends[1], STDOUT_FILENO);
		idle();
	}
	close(ends[1]);
	poll(&(struct pollfd){ ends[0], POLLIN }, 1, -1);
}

/* "writer" could fill our input, and "reader" could drain our output. */
static void splicer(void)
{
	int in[2], out[2];

	must(!pipe(in));
	if (!is("empty"))
		must(write(in[1], bytes, 1) == 1);
	give_away(in[1], "writer", in[0]);
	must(!pipe(out));
	if (!is("empty"))
		must(write(out[1], bytes, sizeof(bytes)) == sizeof(bytes));
	give_away(out[0], "reader", out[1]);
	if (is("tee"))
		tee(in[0], out[1], 1, 0);
	else if (is("vmsplice"))
		vmsplice(out[1], &(struct iovec){ bytes, 1 }, 1, 0);
	else if (is("sendfile"))
		sendfile(out[1], open("/proc/self/exe", O_RDONLY), NULL, 1);
	else
		splice(in[0], NULL, out[1], NULL, 1, 0);
}

static void semaphore(void)
{
	int set = semget(0x5b5b, 2, IPC_CREAT | 0600);

	semctl(set, 1, SETVAL, 1);
	if (forked("second")) {
		semop(set, &(struct sembuf){ 1, -1 }, 1);
		idle();
	}
	while (semctl(set, 1, GETVAL))
		usleep(10000);
	semop(set, (struct sembuf[]) { { 0, 0 }, { 1, -1 } }, 2);
}

static void messages(void)
{
	struct { long type; char text; } message = { 1 };
	int queue = msgget(0x5b5c, IPC_CREAT | 0600);

	if (forked("second")) {
		msgsnd(queue, &message, 1, 0);
		idle();
	}
	while (msgrcv(queue, &message, 1, 0, 0))
		;
}

static void posix_queue(void)
{
	give_away(mq_open("/jobs", O_CREAT | O_WRONLY, 0600, NULL), "second", -1);
	mq_receive(mq_open("/jobs", O_RDONLY), bytes, sizeof(bytes), NULL);
}

static void posix_semaphore(void)
{
	sem_close(sem_open("/slots", O_CREAT, 0600, 0));
	sem_wait(sem_open("/slots", 0));
}

static void *print(void *unused)
{
	pthread_setname_np(pthread_self(), "second");
	puts("never");
	abort();
}

static void stream(void)
{
	pthread_t thread;

	flockfile(stdout);
	pthread_create(&thread, NULL, print, NULL);
	pthread_join(thread, NULL);
}

static void on_tick(int signal)
{
	struct tm parts;

	localtime_r(&(time_t){ 1 }, &parts);
	bytes[0] = parts.tm_hour;
}

static void handler(void)
{
	struct tm parts;

	signal(SIGALRM, on_tick);
	ualarm(5000, 5000);
	while (localtime_r(&(time_t){ 1 }, &parts))
		;
}

/* The new process keeps the inode's lock, since its write needs a page that nobody supplies. */
static void keep_inode_locked(int fd, const char *name)
{
	int ready[2];

	must(!pipe(ready));
	if (forked(name)) {
		int faults = syscall(SYS_userfaultfd, 0);
		char *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		struct uffdio_register range = {
			{ (unsigned long)page, 4096 }, UFFDIO_REGISTER_MODE_MISSING,
		};

		must(!ioctl(faults, UFFDIO_API, &(struct uffdio_api){ UFFD_API }) &&
		     !ioctl(faults, UFFDIO_REGISTER, &range) && write(ready[1], "", 1) == 1);
		if (is("brief"))
			alarm(2);
		must(write(fd, page, 4096) < 0);
	}
	must(read(ready[0], bytes, 1) == 1);
}

static void inode_lock(void)
{
	int fd = open("file", O_CREAT | O_WRONLY, 0600);

	keep_inode_locked(fd, "second");
	usleep(300000);
	must(write(is("shared") ? fd : open("file", O_WRONLY), "x", 1) == 1);
	exit(0);
}

static void locked_file(void)
{
	keep_inode_locked(open(variant, O_CREAT | O_WRONLY, 0600), "holder");
	idle();
}

/* "second" joins the namespace of "first", and its parent "reaper" never waits for it. */
static void namespace(void)
{
	int gate[2];

	prctl(PR_SET_NAME, "reaper");
	must(!pipe(gate) && !unshare(CLONE_NEWPID));
	if (forked("first"))
		exit(read(gate[0], bytes, 1));
	if (forked("second"))
		exit(write(gate[1], "", 1));
	idle();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
#define SCENE(play)	{ #play, play }
		SCENE(terminal), SCENE(datagrams), SCENE(backlog), SCENE(udp), SCENE(reply),
		SCENE(ring), SCENE(output), SCENE(splicer), SCENE(semaphore), SCENE(messages),
		SCENE(posix_queue), SCENE(stream), SCENE(handler), SCENE(inode_lock),
		SCENE(namespace), SCENE(posix_semaphore), SCENE(locked_file),
	};

	variant = argv[2] ?: "";
	prctl(PR_SET_NAME, "first");
	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name))
			scenes[i].play();
	return 1;
}

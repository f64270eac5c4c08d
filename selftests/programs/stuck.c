// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stuck SCENE. Ways to be stuck, and near misses. The main thread is named "first", and
 * the thread or process that it deals with is "second".
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "must.h"

static const char *scene, *variant;
static pthread_barrier_t both;
static pthread_rwlock_t tables[2] = { PTHREAD_RWLOCK_INITIALIZER, PTHREAD_RWLOCK_INITIALIZER };
static pthread_mutex_t locks[2];
static char bytes[1 << 20];
static int ends[2];

static bool is(const char *word)
{
	return !strcmp(word, scene) || !strcmp(word, variant);
}

static pthread_t start(const char *name, void *(*work)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	must(!pthread_create(&thread, &small, work, (void *)1));
	pthread_setname_np(thread, name);
	return thread;
}

static void *idle(void *unused)
{
	while (!sleep(1000))
		;
	abort();
}

static void *cross_rwlocks(void *is_second)
{
	pthread_rwlock_wrlock(&tables[!!is_second]);
	pthread_barrier_wait(&both);
	if (is("timed") && is_second)
		pthread_rwlock_timedwrlock(&tables[0], &(struct timespec){ time(NULL) + 1000 });
	(is_second ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&tables[!is_second]);
	abort();
}

static void *cross_mutexes(void *is_second)
{
	pthread_mutex_lock(&locks[!!is_second]);
	pthread_barrier_wait(&both);
	/* If both came at once, the kernel could refuse both. */
	if (is_second)
		usleep(200000);
	pthread_mutex_lock(&locks[!is_second]);
	abort();
}

static void *take_mutex(void *unused)
{
	pthread_mutex_lock(&locks[0]);
	abort();
}

/* Each holds one lock and wants the other, but never at the same time. */
static void *take_turns(void *is_second)
{
	while (!pthread_mutex_lock(&locks[!!is_second])) {
		usleep(200);
		pthread_mutex_unlock(&locks[!!is_second]);
		pthread_mutex_lock(&locks[!is_second]);
		pthread_mutex_unlock(&locks[!is_second]);
	}
	abort();
}

static void fill_pipe(void)
{
	must(!pipe(ends));
	if (forked("second")) {
		close(ends[0]);
		must(write(ends[1], bytes, sizeof(bytes)) < 0);
	}
	close(ends[1]);
	if (is("spare") && forked("spare"))
		idle(NULL);
	if (is("thread"))
		start("spare", idle);
	waitpid(is("spare") ? -1 : 0, NULL, 0);
}

static void connect_ends(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t len = sizeof(address);

	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	must(!bind(listener, (void *)&address, len) && !listen(listener, 1) &&
	     !getsockname(listener, (void *)&address, &len) &&
	     !connect(ends[0], (void *)&address, len));
	ends[1] = is("unaccepted") ? listener : accept(listener, NULL, NULL);
}

static void set_option(int fd, int level, int name, int value)
{
	must(!setsockopt(fd, level, name, &value, sizeof(value)));
}

/* Both ends of a TCP connection sleep nearly all the time. Only "flooded" is a deadlock. */
static void send_slowly(int fd, bool is_second)
{
	if (is("paced") && is_second)
		set_option(fd, SOL_SOCKET, SO_MAX_PACING_RATE, 1000);
	if (is("impatient"))
		set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, 1000000);
	if (is("corked") && is_second)
		while (send(fd, bytes, 1, MSG_MORE) > 0 && read(fd, bytes, 1) > 0)
			;
	while (!is_second && (is("paced") || is("corked")))
		must(read(fd, bytes, sizeof(bytes)) > 0 &&
		     (is("paced") || write(fd, bytes, 1) > 0));
	while (write(fd, bytes, sizeof(bytes)) > 0)
		;
}

static void ignore(int signal)
{
}

static void read_each_other(void)
{
	bool is_second;

	if (is("tcp"))
		connect_ends();
	else
		must(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	is_second = forked("second");
	close(ends[!is_second]);
	if (is_second && is("unaccepted"))
		idle(NULL);
	if (is_second && is("timed"))
		setsockopt(ends[1], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 1000 },
			   sizeof(struct timeval));
	if (is("paced") || is("corked") || is("impatient") || is("flooded"))
		send_slowly(ends[is_second], is_second);
	if (is("kept_alive"))
		set_option(ends[is_second], SOL_SOCKET, SO_KEEPALIVE, 1);
	if (is_second && is("alarm"))
		signal(SIGALRM, ignore);
	if (is("alarm") || is("watchdog"))
		alarm(1000);
	must(read(ends[is_second], bytes, 1) < 0);
}

static void lock_byte(off_t at)
{
	struct flock byte = { F_WRLCK, SEEK_SET, at, 1 };
	int fd = open("locked", O_RDWR | O_CREAT, 0600);

	must(!(is("flock") ? flock(fd, LOCK_EX) :
			     fcntl(fd, is("ofd") ? F_OFD_SETLKW : F_SETLKW, &byte)));
}

/* The parent holds the lock and waits for its child, who wants it. A third has another byte. */
static void hold_file_lock(void)
{
	must(!pipe(ends));
	if (forked("second")) {
		must(read(ends[0], bytes, 1) == 1);
		lock_byte(5);
	}
	if (!is("flock") && !fork()) {
		if (!fork()) {
			prctl(PR_SET_NAME, "third");
			lock_byte(9);
			idle(NULL);
		}
		_exit(0);
	}
	lock_byte(5);
	must(write(ends[1], "", 1) == 1);
	while (wait(NULL) > 0)
		;
}

/* The child has a locked copy of the mutex, which it could still unlock. */
static void inherit_mutex(void)
{
	pthread_mutex_lock(&locks[0]);
	if (forked("second"))
		start("third", take_mutex);
	idle(NULL);
}

static void hold_lease(void)
{
	must(!pipe(ends) && !close(creat("leased", 0600)));
	if (forked("second")) {
		signal(SIGIO, SIG_IGN);
		must(!fcntl(open("leased", O_RDONLY), F_SETLEASE, F_RDLCK) &&
		     write(ends[1], "", 1) == 1);
		idle(NULL);
	}
	must(read(ends[0], bytes, 1) == 1);
	open("leased", O_WRONLY);
}

static void *write_to_mapping(void *unused)
{
	struct iovec from = { bytes, 1 }, to = {
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, 3, 0), 1,
	};

	pthread_barrier_wait(&both);
	must(read(0, bytes, 1) == 1);
	process_vm_writev(getpid(), &from, 1, &to, 1, 0);
	abort();
}

static void *map_later(void *unused)
{
	must(read(4, bytes, 1) == 1);
	mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	abort();
}

/* Fd 3's file system gets frozen. A reader then holds the mmap lock, and a writer queues. */
static void hold_mmap_lock(void)
{
	start("mapper", map_later);
	start("second", write_to_mapping);
	pthread_barrier_wait(&both);
	pthread_rwlock_wrlock(&tables[0]);
	start("third", cross_rwlocks);
	pthread_barrier_wait(&both);
	idle(NULL);
}

static void *read_pipe(void *unused)
{
	must(read(ends[0], bytes, 1) < 0);
	return NULL;
}

/* That many threads, and ten times as many fds. */
static void crowd(int count)
{
	int spare[2];

	must(!pipe(ends));
	for (int i = 0; i < 5 * count; i++)
		must(!pipe(spare));
	while (count--)
		start("second", read_pipe);
	close(STDOUT_FILENO);
	idle(NULL);
}

int main(int argc, char **argv)
{
	pthread_mutexattr_t kind;

	scene = argv[1];
	variant = argv[2] ?: "";
	prctl(PR_SET_NAME, "first");
	pthread_barrier_init(&both, NULL, 2);
	pthread_mutexattr_init(&kind);
	pthread_mutexattr_setprotocol(&kind, is("pi") ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
	pthread_mutex_init(&locks[0], &kind);
	pthread_mutex_init(&locks[1], &kind);
	if (is("rwlocks") || is("pi") || is("turns")) {
		void *(*work)(void *) = is("pi")    ? cross_mutexes :
					is("turns") ? take_turns :
						      cross_rwlocks;

		start("second", work);
		work(NULL);
	}
	if (is("join") && !pthread_mutex_lock(&locks[0]))
		pthread_join(start("second", take_mutex), NULL);
	if (is("pipe"))
		fill_pipe();
	if (is("unix") || is("tcp"))
		read_each_other();
	if (is("flock") || is("posix") || is("ofd"))
		hold_file_lock();
	if (is("self")) {
		signal(SIGTERM, is("handler") ? exit : SIG_DFL);
		must(!pipe(ends) && read(ends[0], bytes, 1) < 0);
	}
	if (is("inherited"))
		inherit_mutex();
	if (is("lease"))
		hold_lease();
	if (is("mmap"))
		hold_mmap_lock();
	if (is("crowd"))
		crowd(atoi(variant));
	if (is("vfork") && !vfork()) {
		prctl(PR_SET_NAME, "second");
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		idle(NULL);
	}
	return 1;
}

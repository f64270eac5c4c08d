// SPDX-License-Identifier: GPL-2.0
/*
 * Registers its input and then two pipes, as fds 20 and 21, under data that is no fd. It waits
 * for each in turn. The second pipe takes the first one's data. With "dup", it registers them
 * through a second fd of the epoll, as tokio does, and waits for a line of input between the two.
 */
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static int await(int epoll, int registry, int fd)
{
	struct epoll_event event = { EPOLLIN, .data.u64 = 0xfeed0000 };
	int ends[2];
	char byte;

	return pipe(ends) || dup2(ends[0], fd) < 0 ||
	       epoll_ctl(registry, EPOLL_CTL_ADD, fd, &event) || write(ends[1], "", 1) != 1 ||
	       epoll_wait(epoll, &event, 1, -1) != 1 ||
	       (epoll != registry && read(0, &byte, 1) < 0) ||
	       epoll_ctl(registry, EPOLL_CTL_DEL, fd, NULL);
}

int main(int argc, char **argv)
{
	struct epoll_event event = { EPOLLIN | EPOLLONESHOT, .data.u64 = 0xbeef0000 };
	int epoll = epoll_create1(0), registry = epoll;

	if (argc > 1 && !strcmp(argv[1], "dup"))
		registry = dup(epoll);
	else if (argc > 1 && !epoll_ctl(epoll, EPOLL_CTL_ADD, 0, &event))
		epoll_wait(epoll, &event, 1, -1);
	return await(epoll, registry, 20) || await(epoll, registry, 21);
}

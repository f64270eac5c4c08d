// SPDX-License-Identifier: GPL-2.0
/*
 * Registers its input and then two pipes, as fds 20 and 21, under data that is no fd. It waits
 * for each in turn. The second pipe takes the first one's data.
 */
#include <sys/epoll.h>
#include <unistd.h>

static int await(int epoll, int fd)
{
	struct epoll_event event = { EPOLLIN, .data.u64 = 0xfeed0000 };
	int ends[2];

	return pipe(ends) || dup2(ends[0], fd) < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) ||
	       write(ends[1], "", 1) != 1 || epoll_wait(epoll, &event, 1, -1) != 1 ||
	       epoll_ctl(epoll, EPOLL_CTL_DEL, fd, NULL);
}

int main(int argc, char **argv)
{
	struct epoll_event event = { EPOLLIN | EPOLLONESHOT, .data.u64 = 0xbeef0000 };
	int epoll = epoll_create1(0);

	if (argc > 1 && !epoll_ctl(epoll, EPOLL_CTL_ADD, 0, &event))
		epoll_wait(epoll, &event, 1, -1);
	return await(epoll, 20) || await(epoll, 21);
}

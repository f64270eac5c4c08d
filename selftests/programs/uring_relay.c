// SPDX-License-Identifier: GPL-2.0
/* uring_relay PORT BACKEND: passes each request of one client on, and only through io_uring. */
#include <err.h>
#include <netinet/in.h>
#include <stdlib.h>

#include "uring.h"

long must(long result, const char *call, const char *file, int line)
{
	if (result == -1)
		err(1, "%s", call);
	return result;
}

static struct sockaddr_in on_port(const char *port)
{
	return (struct sockaddr_in){ AF_INET, htons(atoi(port)), { htonl(INADDR_LOOPBACK) } };
}

static bool pass_on(struct ring *ring, int from, int to)
{
	char bytes[100];
	int len = RUN(ring, RECV, .fd = from, .addr = POINTER(bytes), .len = sizeof(bytes));

	return len > 0 && RUN(ring, SEND, .fd = to, .addr = POINTER(bytes), .len = len) == len;
}

int main(int argc, char **argv)
{
	struct sockaddr_in own = on_port(argv[1]), other = on_port(argv[2]);
	int listener = socket(AF_INET, SOCK_STREAM, 0), backend = socket(AF_INET, SOCK_STREAM, 0);
	struct ring ring = make_ring(4, 0);
	int client;

	MUST(bind(listener, (void *)&own, sizeof(own)));
	MUST(listen(listener, 1));
	client = MUST(accept(listener, NULL, NULL));
	MUST(connect(backend, (void *)&other, sizeof(other)));
	while (pass_on(&ring, client, backend) && pass_on(&ring, backend, client))
		;
	return 0;
}

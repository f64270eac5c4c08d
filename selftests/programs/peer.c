// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: peer PORT COUNT DELAY_MS. An HTTP server on the loopback address, with a thread for each
 * request. It answers COUNT requests, each after DELAY_MS, and then ends.
 */
#include <arpa/inet.h>
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static int delay_ms;

static void *answer(void *client)
{
	static const char reply[] = "HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nhello\n";
	int fd = (long)client;
	char request[4096];

	if (recv(fd, request, sizeof(request), 0) < 0)
		err(1, "recv");
	if (delay_ms)
		poll(NULL, 0, delay_ms);
	if (send(fd, reply, sizeof(reply) - 1, MSG_NOSIGNAL) < 0)
		err(1, "send");
	close(fd);
	return NULL;
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { AF_INET, htons(atoi(argv[1])), { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), count = atoi(argv[2]);
	pthread_t threads[count];

	delay_ms = atoi(argv[3]);
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 16))
		err(1, "port %s", argv[1]);
	for (int i = 0; i < count; i++) {
		socklen_t len = sizeof(address);
		long fd = accept(listener, (struct sockaddr *)&address, &len);

		if (fd < 0 || pthread_create(&threads[i], NULL, answer, (void *)fd))
			err(1, "request %d", i);
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

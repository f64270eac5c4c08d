// SPDX-License-Identifier: GPL-2.0
/* The paths filter, and the working directory that a relative path starts from. */
#include <arpa/inet.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "abi.h"

TEST(fds_and_arguments)
{
	char *dir = trace_in_scratch("openat,execve,ioctl,getsid");
	int dirfd = MUST(open(dir, O_PATH)), fd = make_file("app.conf");

	set_param("paths", "%s/*.conf,given,!*secret*", dir);
	drain_pipe();
	KEEPS(ioctl(fd, FIOCLEX));
	DROPS(ioctl(dirfd, FIOCLEX));
	KEEPS(open(text("%s/sub/dir/missing.conf", dir), O_RDONLY));
	KEEPS(open("./missing.conf", O_RDONLY));
	KEEPS(open(untouched("late.conf", 10), O_RDONLY));
	KEEPS(open("given", O_RDONLY));
	KEEPS(execl("missing.conf", "x", NULL));
	DROPS(open("secret.conf", O_RDONLY));
	DROPS(open("/missing.conf", O_RDONLY));
	DROPS(getsid(0));
	MUST(chdir("/"));
	KEEPS(openat(dirfd, "missing.conf", O_RDONLY));
	DROPS(open("missing.conf", O_RDONLY));
}

TEST(a_path_is_where_it_leads)
{
	char *dir = trace_in_scratch("chmod,fchmodat");

	MUST(mkdir("other", 0700));
	MUST(chdir("other"));
	set_param("paths", "%s/other/*", dir);
	DROPS(chmod("../real/f", 0));
	DROPS(chmod(text("%s/other/../real/f", dir), 0));
	KEEPS(chmod("../other/f", 0));
	set_param("paths", "%s/real/*", dir);
	KEEPS(chmod("../real/f", 0));
	KEEPS(fchmodat(AT_FDCWD, "../real/f", 0, 0));
	KEEPS(chmod(text("%s/other/../real/f", dir), 0));
	set_param("paths", "*/../*");
	KEEPS(chmod(text("%s/other/../real/f", dir), 0));
}

TEST(every_spelling_of_one_path)
{
	static const char *const spellings[] = {
		"%s/a/f", "%s//a///f", "%s/./a/./f", "%s/a/f/", "%s/a/f/.", "/../..%s/a/b/../f",
	};
	char *dir = trace_in_scratch("chdir");

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		set_param("paths", spellings[i], dir);
		for (size_t j = 0; j < ARRAY_SIZE(spellings); j++)
			KEEPS(chdir(text(spellings[j], dir)));
		KEEPS(chdir(".//a/./f"));
		DROPS(chdir("a/f/.."));
		DROPS(chdir("a/f.."));
	}
}

TEST(a_file_that_was_deleted_and_a_link_that_is_made)
{
	char *dir = trace_in_scratch("fsync,symlink,symlinkat");
	int fd = make_file("f");

	MUST(unlink("f"));
	set_param("paths", "%s/f", dir);
	KEEPS(fsync(fd));
	/* Its target is from where the link will lie, not from here. */
	DROPS(symlink("f", text("%s/link", scratch_dir())));
	set_param("paths", "* (deleted)");
	KEEPS(fsync(fd));
}

TEST(a_program_under_another_name)
{
	char *dir = trace_in_scratch("execve");

	MUST(symlink("/bin/true", "alias"));
	set_param("paths", "%s", realpath("/bin/true", NULL));
	KEEPS(system(text("%s/alias", dir)));
}

static void talk(struct __test_metadata *_metadata, const void *address, socklen_t len)
{
	int family = *(const sa_family_t *)address;
	int server = MUST(socket(family, SOCK_STREAM, 0)), accepted;
	int client = MUST(socket(family, SOCK_STREAM, 0));
	int sender = MUST(socket(family, SOCK_DGRAM, 0));
	struct msghdr message = { (void *)address, len };
	char byte = 0;

	drain_pipe();
	KEEPS(MUST(bind(server, address, len)));
	MUST(listen(server, 1));
	KEEPS(MUST(connect(client, address, len)));
	accepted = MUST(accept(server, NULL, NULL));
	KEEPS(MUST(write(accepted, &byte, 1)));
	if (family != AF_UNIX || !is_preempt_rt())
		KEEPS(MUST(read(client, &byte, 1)));
	KEEPS(sendmsg(sender, &message, MSG_DONTWAIT));
	DROPS(write(sender, &byte, 1));
}

#define SOCKET_CALLS	"bind,connect,read,write,sendmsg"

TEST(unix_sockets)
{
	struct sockaddr_un address = { AF_UNIX };
	char *dir = trace_in_scratch(SOCKET_CALLS);

	set_param("paths", "%s/app.sock,%s/near.sock,@abstract", dir, dir);
	sprintf(address.sun_path, "%s/app.sock", dir);
	talk(_metadata, &address, sizeof(address));
	sprintf(address.sun_path, "near.sock");
	talk(_metadata, &address, sizeof(address));
	memcpy(address.sun_path, "\0abstract", 9);
	talk(_metadata, &address, sizeof(address.sun_family) + 9);
}

TEST(internet_sockets)
{
	struct sockaddr_in v4 = { AF_INET, htons(25432), { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_in6 v6 = { AF_INET6, htons(25433), 0, IN6ADDR_LOOPBACK_INIT };

	trace_self(SOCKET_CALLS);
	set_param("paths", "*:25432,[::1]:25433,127.0.0.1:25434");
	talk(_metadata, &v4, sizeof(v4));
	if (socket(AF_INET6, SOCK_DGRAM, 0) < 0)
		SKIP(return, "the kernel has no IPv6");
	talk(_metadata, &v6, sizeof(v6));
	v6.sin6_port = htons(25434);
	inet_pton(AF_INET6, "::ffff:127.0.0.1", &v6.sin6_addr);
	talk(_metadata, &v6, sizeof(v6));
}

TEST(the_working_directory_is_noted)
{
	char *dir = trace_in_scratch("chdir");

	MUST(mkdir("a] [b", 0700));
	MUST(chdir(untouched("a] [b", 6)));
	EXPECT_CALL(self, "chdir(filename: \"a] [b\") = 0 [cwd %s]", dir);
	MUST(rmdir("../a] [b"));
	(void)!chdir("x");
	EXPECT_CALL(self, "chdir(filename: \"x\") = %s [cwd %s/a\\x5d \\x5bb (deleted)]",
		    failure(ENOENT), dir);
	MUST(chdir(untouched("/", 2)));
	EXPECT_CALL(self, "chdir(filename: \"/\") = 0");
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: GPL-2.0
/* Netlink messages, on the way to the kernel and back. Each test has a network of its own. */
#include <arpa/inet.h>
#include <linux/audit.h>
#include <linux/genetlink.h>
#include <linux/inet_diag.h>
#include <linux/net.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/xfrm.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "../../module/debugfs/control.h"
#include "abi.h"

#define IS_EXPLAINED	has_tracepoint("netlink/netlink_extack")
#define SECRET		"hunter2-hunter2-"
#define CALLS		"%network,read,write,writev"
#define CREATE		(NLM_F_REQUEST | NLM_F_ACK | NLM_F_REPLACE | NLM_F_CREATE)
#define CREATE_TEXT	"NLM_F_REQUEST|NLM_F_ACK|NLM_F_REPLACE|NLM_F_CREATE"

static char request[32768], reply[32768];
static struct nlmsghdr *const header = (void *)request;

static void append(const void *bytes, size_t len)
{
	memcpy(request + header->nlmsg_len, bytes, len);
	header->nlmsg_len += NLMSG_ALIGN(len);
}

static void begin(int type, int flags, const void *fixed, size_t len)
{
	memset(request, 0, sizeof(request));
	*header = (struct nlmsghdr){ NLMSG_HDRLEN, type, flags, .nlmsg_seq = 7 };
	append(fixed, len);
}

#define BEGIN(type, flags, ctype, ...)	begin(type, flags, &(ctype) { __VA_ARGS__ }, sizeof(ctype))

static struct nlattr *add(int type, const void *value, size_t len)
{
	struct nlattr *attr = (void *)request + header->nlmsg_len;

	append(&(struct nlattr){ NLA_HDRLEN + len, type }, NLA_HDRLEN);
	append(value, len);
	return attr;
}

static void end_nest(struct nlattr *nest)
{
	nest->nla_len = request + header->nlmsg_len - (char *)nest;
}

/* A socket, or -1 if the kernel lacks the protocol. */
static int start(int protocol)
{
	MUST(unshare(CLONE_NEWNET));
	trace_self(CALLS);
	return socket(AF_NETLINK, SOCK_RAW, protocol);
}

/* A guest's modules are beside its build directory. */
static void try_modules(const char *names)
{
	const char *build = "$(readlink /lib/modules/$(uname -r)/build)";

	(void)!system(text("modprobe -qa -d $(dirname %s)/root %s 2>/dev/null", build, names));
}

#define EXPECT_WRITTEN(fd, notes, ...) do {						\
	char *result_ = outcome(write(fd, request, header->nlmsg_len));			\
	EXPECT_ARGS(self, "write(fd: %d<NETLINK:@@>, buf: %s, count: %u) = %s%s", fd,	\
		    text(__VA_ARGS__), header->nlmsg_len, result_, notes);		\
} while (0)

#define EXPECT_READ(fd, ...) do {							\
	long got_ = MUST(read(fd, reply, sizeof(reply)));				\
	EXPECT_ARGS(self, "read(fd: %d<NETLINK:@@>, buf: %s, count: 32768) = %ld", fd,	\
		    text(__VA_ARGS__), got_);						\
} while (0)

#define ADDRESS_TEXT "{ nlmsg_len: 32, nlmsg_type: RTM_NEWADDR, nlmsg_flags: " CREATE_TEXT \
	", nlmsg_seq: 7, nlmsg_pid: 0, ifa_family: AF_INET, ifa_prefixlen: 24, ifa_flags: 0" \
	", ifa_scope: RT_SCOPE_HOST, ifa_index: 1, IFA_LOCAL: 127.0.0.9 }"

static void ask_for_address(void)
{
	BEGIN(RTM_NEWADDR, CREATE, struct ifaddrmsg, AF_INET, 24, 0, RT_SCOPE_HOST, 1);
	add(IFA_LOCAL, (char[]){ 127, 0, 0, 9 }, 4);
}

static void ask_for_unknown_link(void)
{
	struct nlattr *info;

	BEGIN(RTM_NEWLINK, CREATE & ~NLM_F_REPLACE, struct ifinfomsg);
	info = add(NLA_F_NESTED | IFLA_LINKINFO, "", 0);
	add(IFLA_INFO_KIND, "nonesuch", 9);
	end_nest(info);
}

TEST(a_request_its_ack_and_a_dump)
{
	int fd = start(NETLINK_ROUTE);

	ask_for_address();
	EXPECT_WRITTEN(fd, "", ADDRESS_TEXT);
	EXPECT_READ(fd,
		    "{ nlmsg_len: 36, nlmsg_type: NLMSG_ERROR, nlmsg_flags: NLM_F_CAPPED, nlmsg_seq: 7, nlmsg_pid: %d, error: 0, msg: { nlmsg_len: 32, nlmsg_type: RTM_NEWADDR, nlmsg_flags: %s, nlmsg_seq: 7, nlmsg_pid: 0 } }",
		    self, CREATE_TEXT);

	BEGIN(RTM_GETADDR, NLM_F_REQUEST | NLM_F_DUMP, struct ifaddrmsg, AF_INET);
	EXPECT_WRITTEN(fd, "", "{ @@RTM_GETADDR, nlmsg_flags: NLM_F_REQUEST|NLM_F_DUMP, @@ }");
	EXPECT_READ(fd,
		    "@@RTM_NEWADDR, nlmsg_flags: NLM_F_MULTI, @@ IFA_ADDRESS: 127.0.0.9, IFA_LOCAL: 127.0.0.9, IFA_LABEL: \"lo\", IFA_FLAGS: IFA_F_PERMANENT, IFA_CACHEINFO: { ifa_prefered: 4294967295, @@");
}

TEST(every_call_that_sends_or_receives)
{
	struct iovec parts[] = { { request, 0 }, { request, 10 }, { request + 10, 22 } };
	struct mmsghdr two[] = { { { .msg_iov = parts, 3 } }, { { .msg_iov = parts, 3 } } };
	const char *joined = text("[{ iov_base: %p, iov_len: 0 }, { iov_base: %s, %s }]", request,
				  ADDRESS_TEXT,
				  "iov_len: 10 }, { iov_base: <continued>, iov_len: 22");
	int fd = start(NETLINK_ROUTE);

	ask_for_address();
	syscall(SYS_sendto, fd, untouched(request, 32), 32, 0, NULL, 0);
	EXPECT_ARGS(self, "sendto(fd: @@, buff: %s, len: 32, @@) = 32", ADDRESS_TEXT);
	syscall(SYS_writev, fd, parts, 3);
	EXPECT_ARGS(self, "writev(fd: @@, vec: %s, vlen: 3) = 32", joined);
	syscall(SYS_sendmsg, fd, two, 0);
	EXPECT_ARGS(self, "sendmsg(@@ msg_iov: %s, @@) = 32", joined);
	syscall(SYS_sendmmsg, fd, two, 2, 0);
	EXPECT_ARGS(self, "sendmmsg(@@ msg_iov: %s, @@ msg_iov: %s, @@) = 2", joined, joined);

	/* The program's buffer is too short for the ack. */
	syscall(SYS_recvfrom, fd, reply, 20, MSG_PEEK | MSG_TRUNC, NULL, NULL);
	EXPECT_ARGS(self, "recvfrom(fd: @@, ubuf: { nlmsg_len: 36, @@, error: 0, ... }, @@) = 36");
	syscall(SYS_recvfrom, fd, reply, 0, MSG_PEEK | MSG_TRUNC, NULL, NULL);
	EXPECT_ARGS(self, "recvfrom(fd: @@, ubuf: %p, size: 0, @@) = 36", reply);
	parts[0] = (struct iovec){ reply, sizeof(reply) };
	syscall(SYS_recvmsg, fd, two, 0);
	EXPECT_ARGS(self,
		    "recvmsg(@@ iov_base: { @@, error: 0, msg: { @@ } }, iov_len: 32768 }, { iov_base: %p, @@) = 36",
		    request);
	syscall(SYS_recvmmsg, fd, two, 2, 0, NULL);
	EXPECT_ARGS(self, "recvmmsg(@@ error: 0, msg: { @@ error: 0, msg: { @@) = 2");
#ifdef SYS_socketcall
	ask_for_unknown_link();
	syscall(SYS_socketcall, SYS_SEND, (long[]){ fd, (long)request, header->nlmsg_len, 0 });
	EXPECT_ARGS(self, "socketcall(@@ IFLA_INFO_KIND: \"nonesuch\" @@%s",
		    IS_EXPLAINED ? " [kernel: Unknown device type]" : "");
#endif
}

TEST(the_kernel_explains_an_error_unasked)
{
	const char *link = "{ @@ NLA_F_NESTED|IFLA_LINKINFO: { IFLA_INFO_KIND: \"nonesuch\" } }";
	int fd = start(NETLINK_ROUTE);
	char *json;

	if (!IS_EXPLAINED)
		SKIP(return, "this kernel has no tracepoint for explanations");
	ask_for_unknown_link();
	EXPECT_WRITTEN(fd, " [kernel: Unknown device type]", "%s", link);
	EXPECT_READ(fd, "{ @@ error: -EOPNOTSUPP, msg: %s }", link);

	MUST(setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &(int){ 1 }, sizeof(int)));
	EXPECT_WRITTEN(fd, " [kernel: Unknown device type]", "%s", link);
	EXPECT_READ(fd,
		    "{ @@NLM_F_ACK_TLVS, @@ msg: %s, NLMSGERR_ATTR_MSG: \"Unknown device type\" }",
		    link);

	/* It does not outlive its call. */
	ask_for_address();
	EXPECT_WRITTEN(fd, "", ADDRESS_TEXT);

	ask_for_unknown_link();
	set_param("format", "json");
	MUST(write(fd, request, header->nlmsg_len));
	json = drain_pipe();
	EXPECT_EQ(1, occurrences(json, "\"notes\":[\"kernel: Unknown device type\""));
	EXPECT_EQ(1, occurrences(json, ",\"extack\":\"Unknown device type\""));
}

TEST(of_a_batch_the_last_explanation_stands)
{
	int fd = start(NETLINK_ROUTE);
	size_t first;

	if (!IS_EXPLAINED)
		SKIP(return, "this kernel has no tracepoint for explanations");
	BEGIN(RTM_NEWROUTE, CREATE, struct rtmsg, AF_INET, .rtm_dst_len = 99);
	first = header->nlmsg_len;
	memcpy(reply, request, first);
	EXPECT_WRITTEN(fd, " [kernel: Invalid prefix length]", "{ @@ rtm_dst_len: 99, @@ }");
	ask_for_unknown_link();
	memcpy(reply + first, request, header->nlmsg_len);
	MUST(write(fd, reply, first + header->nlmsg_len));
	EXPECT_ARGS(self,
		    "write(fd: @@, buf: [{ @@RTM_NEWROUTE@@ }, { @@RTM_NEWLINK@@ }], @@ [kernel: Unknown device type]");
}

TEST(what_is_malformed_shows_only_its_length)
{
	int fd = start(NETLINK_ROUTE);
	struct nlattr *nests[12];

	/* Without NLM_F_REQUEST, the kernel looks no further. */
	BEGIN(RTM_NEWLINK, 0, struct ifinfomsg);
	add(IFLA_MTU, SECRET, 16);
	add(999, SECRET, 16);
	nests[0] = add(NLA_F_NESTED | 998, "", 0);
	add(1, SECRET, 5);
	end_nest(nests[0]);
	add(IFLA_IFNAME, SECRET, 16)->nla_len = 200;
	EXPECT_WRITTEN(fd, "",
		       "{ @@, ifi_change: 0x0, IFLA_MTU: <16 bytes>, 999: <16 bytes>, NLA_F_NESTED|998: { 1: <5 bytes> }, <20 bytes> }");

	begin(RTM_NEWLINK, 0, "\0\0\1\0", 4);
	EXPECT_WRITTEN(fd, "",
		       "{ @@, nlmsg_pid: 0, ifi_family: AF_UNSPEC, ifi_type: ARPHRD_ETHER }");

	BEGIN(RTM_NEWLINK, 0, struct ifinfomsg);
	for (int i = 0; i < ARRAY_SIZE(nests); i++)
		nests[i] = add(NLA_F_NESTED | 998, "", 0);
	for (int i = 0; i < ARRAY_SIZE(nests); i++)
		end_nest(nests[i]);
	EXPECT_WRITTEN(fd, "", "{ @@998: <8 bytes> } } } } } } } } } }");

	MUST(write(fd, SECRET SECRET, 32));
	EXPECT_ARGS(self, "write(fd: @@, buf: <32 bytes>, count: 32) = 32");
	EXPECT_EQ(-1, write(fd, BAD_ADDRESS, 32));
	EXPECT_ARGS(self, "write(fd: @@, buf: %p, count: 32) = %s", BAD_ADDRESS, failure(EFAULT));
}

TEST(what_is_too_long_is_marked)
{
	int fd = start(NETLINK_ROUTE);

	BEGIN(RTM_NEWLINK, 0, struct ifinfomsg);
	for (__u32 i = 0; i < 2000; i++)
		add(IFLA_MTU, &i, sizeof(i));
	/* 8 KiB hold the two structs and 1,020 of them. */
	EXPECT_WRITTEN(fd, "", "{ nlmsg_len: 16032, @@, IFLA_MTU: 1019, ... }");
}

TEST(the_generic_controller_and_another_family)
{
	int fd = start(NETLINK_GENERIC);

	BEGIN(GENL_ID_CTRL, NLM_F_REQUEST, struct genlmsghdr, CTRL_CMD_GETFAMILY, 1);
	add(CTRL_ATTR_FAMILY_NAME, "nlctrl", 7);
	EXPECT_WRITTEN(fd, "",
		       "{ @@GENL_ID_CTRL, @@ cmd: CTRL_CMD_GETFAMILY, version: 1, CTRL_ATTR_FAMILY_NAME: \"nlctrl\" }");
	EXPECT_READ(fd,
		    "{ @@ cmd: CTRL_CMD_NEWFAMILY, @@ CTRL_ATTR_FAMILY_ID: 16, @@ CTRL_ATTR_OPS: { 1: { CTRL_ATTR_OP_ID: 3, CTRL_ATTR_OP_FLAGS: GENL_CMD_CAP_DO|@@ CTRL_ATTR_MCAST_GRP_NAME: \"notify\" } } }");

	/* As WireGuard's private key, and MACsec's. */
	BEGIN(GENL_MAX_ID, NLM_F_REQUEST, struct genlmsghdr, 1, 1);
	add(3, SECRET SECRET, 32);
	EXPECT_WRITTEN(fd, "",
		       "{ nlmsg_len: 56, nlmsg_type: 1023, @@, cmd: 1, version: 1, 3: <32 bytes> }");
	EXPECT_READ(fd, "{ @@ error: -ENOENT, msg: { @@, 3: <32 bytes> } }");
}

TEST(a_secret_is_only_for_the_instance_that_asked)
{
	int fd = start(NETLINK_GENERIC), other = MUST(open(SYSBEAUTY_DEVICE, O_RDWR)), trace;
	char *settings = text("pids=%d syscalls=write string_size=7 enabled=Y", self), *one;

	while ((one = strsep(&settings, " ")))
		MUST(write(other, one, strlen(one)));
	BEGIN(GENL_MAX_ID, 0, struct genlmsghdr, 1, 1);
	add(3, SECRET, 16);
	EXPECT_WRITTEN(fd, "", "{ @@, 3: <16 bytes> }");
	set_param("string_size", "4096");
	EXPECT_WRITTEN(fd, "", "{ @@, 3: \"%s\" }", SECRET);

	trace = MUST(ioctl(other, SYSBEAUTY_OPEN, "trace"));
	for (int len = 0, got = 1; got; len += got)
		got = MUST(read(trace, reply + len, sizeof(reply) - 1 - len));
	EXPECT_EQ(2, occurrences(reply, ", 3: \"hunter2\"... }"));
}

TEST(an_ipsec_key_stays_hidden_both_ways)
{
	struct {
		struct xfrm_algo algo;
		char key[16];
	} cipher = { { "nonesuch", 128 }, SECRET };
	int fd;

	try_modules("xfrm_user");
	fd = start(NETLINK_XFRM);
	if (fd < 0)
		SKIP(return, "the kernel has no XFRM");
	BEGIN(XFRM_MSG_NEWSA, 0, struct xfrm_usersa_info,
	      .id.proto = IPPROTO_ESP, .family = AF_INET);
	add(XFRMA_ALG_CRYPT, &cipher, sizeof(cipher));
	EXPECT_WRITTEN(fd, "",
		       "{ @@XFRM_MSG_NEWSA, @@, nlmsg_pid: 0, <%zu bytes>, %d: <84 bytes> }",
		       sizeof(struct xfrm_usersa_info), XFRMA_ALG_CRYPT);
	header->nlmsg_flags = NLM_F_REQUEST;
	MUST(write(fd, request, header->nlmsg_len));
	EXPECT_READ(fd, "{ @@ error: -@@, msg: { @@, %d: <84 bytes> } }", XFRMA_ALG_CRYPT);
	EXPECT_TRUE(!!memmem(reply, sizeof(reply), SECRET, 16));
}

TEST(a_tcp_md5_key_stays_hidden)
{
	struct sockaddr_in any = { AF_INET, htons(179) };
	struct tcp_md5sig key = { { AF_INET }, .tcpm_keylen = 16, .tcpm_key = SECRET };
	int fd, listener;

	try_modules("tcp_diag");
	fd = start(NETLINK_SOCK_DIAG);
	listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
	if (setsockopt(listener, IPPROTO_TCP, TCP_MD5SIG, &key, sizeof(key)))
		SKIP(return, "the kernel has no TCP-MD5");
	MUST(bind(listener, (void *)&any, sizeof(any)));
	MUST(listen(listener, 5));
	BEGIN(SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, struct inet_diag_req_v2, AF_INET,
	      IPPROTO_TCP, 1 << (INET_DIAG_INFO - 1), .idiag_states = 1 << TCP_LISTEN);
	EXPECT_WRITTEN(fd, "",
		       "{ @@ sdiag_protocol: IPPROTO_TCP, idiag_ext: 1<<(INET_DIAG_INFO-1), idiag_states: 1<<TCP_LISTEN, id: { @@ } }");
	EXPECT_READ(fd,
		    "@@ idiag_state: TCP_LISTEN, @@ id: { idiag_sport: 179, idiag_dport: 0, idiag_src: 0.0.0.0, @@ INET_DIAG_INFO: { tcpi_state: TCP_LISTEN, @@ tcpi_sacked: 5, @@ INET_DIAG_MD5SIG: <100 bytes>@@");
	EXPECT_TRUE(!!memmem(reply, sizeof(reply), SECRET, 16));
}

TEST(audit)
{
	struct audit_rule_data rule = {
		AUDIT_FILTER_EXIT, AUDIT_ALWAYS, 1, { 0xe },
		{ AUDIT_DIR }, { 4 }, { AUDIT_EQUAL }, 4,
	};
	int fd = start(NETLINK_AUDIT);

	if (fd < 0)
		SKIP(return, "the kernel has no audit");
	begin(AUDIT_GET, NLM_F_REQUEST, "", 0);
	EXPECT_WRITTEN(fd, "", "{ nlmsg_len: 16, nlmsg_type: AUDIT_GET, @@, nlmsg_pid: 0 }");
	/* A kernel thread sends the answer. */
	MUST(poll(&(struct pollfd){ fd, POLLIN }, 1, -1));
	EXPECT_READ(fd,
		    "{ @@AUDIT_GET, @@, failure: AUDIT_FAIL_PRINTK, @@ feature_bitmap: AUDIT_FEATURE_BITMAP_BACKLOG_LIMIT|@@ }");

	/* The kernel refuses both: only it sends this type, and there is no such rule. */
	begin(AUDIT_TTY, 0, SECRET, 16);
	EXPECT_WRITTEN(fd, "", "{ @@AUDIT_TTY, @@, nlmsg_pid: 0, <16 bytes> }");
	begin(AUDIT_DEL_RULE, 0, &rule, sizeof(rule));
	append("/no/", 4);
	EXPECT_WRITTEN(fd, "",
		       "{ @@, flags: AUDIT_FILTER_EXIT, action: AUDIT_ALWAYS, field_count: 1, mask: [1-3], fields: [AUDIT_DIR], values: [4], fieldflags: [AUDIT_EQUAL], buf: \"/no/\" }");
}

TEST(uevents)
{
	static const char event[] = "add@/devices/x\0ACTION=add";
	struct sockaddr_nl address = { AF_NETLINK, .nl_groups = 1 };
	int fd = start(NETLINK_KOBJECT_UEVENT);
	int sender = socket(AF_NETLINK, SOCK_RAW, NETLINK_KOBJECT_UEVENT);
	struct {
		char prefix[8];
		__u32 magic, sizes[3], filters[4];
		char properties[8];
	} udev = { "libudev", htonl(0xfeedcafe), { 40, 40, 8 }, {}, "A=1\0B=2" };

	MUST(bind(fd, (void *)&address, sizeof(address)));
	/* The kernel passes it on to this network alone, with a number. */
	begin(NLMSG_MIN_TYPE, NLM_F_REQUEST, event, sizeof(event));
	header->nlmsg_len = NLMSG_HDRLEN + sizeof(event);
	EXPECT_WRITTEN(sender, "", "{ @@, properties: [\"add@/devices/x\", \"ACTION=add\"] }");
	do
		MUST(read(fd, reply, sizeof(reply)));
	while (strcmp(reply, event));
	EXPECT_ARGS(self,
		    "read(fd: @@, buf: [\"add@/devices/x\", \"ACTION=add\", \"SEQNUM=@@\"], @@");

	MUST(write(sender, &udev, sizeof(udev)));
	EXPECT_ARGS(self,
		    "write(fd: @@, buf: { prefix: \"libudev\", magic: 0xfeedcafe, header_size: 40, @@, properties: [\"A=1\", \"B=2\"] }, count: 48) = 48");
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS

// SPDX-License-Identifier: GPL-2.0
/* ioctl: the names of commands, shared numbers and arguments. */
#include <asm/termbits.h>
#include <linux/bpf.h>
#include <linux/fs.h>
#include <linux/if.h>
#include <linux/input.h>
#include <linux/kd.h>
#include <linux/kvm.h>
#include <linux/loop.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/sockios.h>
#include <linux/soundcard.h>
#include <linux/videodev2.h>
#include <linux/vt.h>
#include <netinet/in.h>
#include <sound/asound.h>
#include <linux/version.h>
#include <sys/utsname.h>
#include <sys/ioctl.h>

#include "ioctls.h"

#define PERF		"<anon_inode:[perf_event]>"

/* libc's kernel headers leave out DRM's. Version is three ints, three lengths, three pointers. */
#define DRM_IOCTL_VERSION		_IOWR('d', 0x00, char[sizeof(long) == 8 ? 64 : 36])
#define DRM_IOCTL_I915_GEM_EXECBUFFER2	_IOW('d', 0x69, char[64])
#define DRM_IOCTL_VGEM_FENCE_ATTACH	_IOWR('d', 0x41, char[16])
#define DRM_IOCTL_VGEM_FENCE_SIGNAL	_IOW('d', 0x42, char[8])

static int open_pty(int *master)
{
	int unlocked = 0;

	*master = MUST(open("/dev/ptmx", O_RDWR | O_NOCTTY));
	MUST(ioctl(*master, TIOCSPTLCK, &unlocked));
	return MUST(ioctl(*master, TIOCGPTPEER, O_RDWR | O_NOCTTY));
}

static int open_event(struct perf_event_attr *attr, __u32 type, __u64 config)
{
	*attr = (struct perf_event_attr){
		.type = type, .size = PERF_ATTR_SIZE_VER0, .config = config,
		.sample_period = 1000000000, .disabled = 1,
	};
	return MUST(syscall(SYS_perf_event_open, attr, 0, -1, -1, 0));
}

TEST(perf)
{
	struct perf_event_attr attr;
	int fd = open_event(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	int other = open_event(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	__u64 period = 5000000000, id;
	__u32 query[3] = { 1, 77, 77 };

	trace_self("ioctl");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP,
		     "PERF_EVENT_IOC_ENABLE, arg: PERF_IOC_FLAG_GROUP");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_DISABLE, 0, "PERF_EVENT_IOC_DISABLE, arg: 0");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_RESET, 3,
		     "PERF_EVENT_IOC_RESET, arg: PERF_IOC_FLAG_GROUP|0x2");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_REFRESH, 12, "PERF_EVENT_IOC_REFRESH, arg: 12");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_PERIOD, &period,
		     "PERF_EVENT_IOC_PERIOD, arg: [5000000000]");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_SET_OUTPUT, other,
		     "PERF_EVENT_IOC_SET_OUTPUT, arg: %d" PERF, other);
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_SET_OUTPUT, -1, "PERF_EVENT_IOC_SET_OUTPUT, arg: -1");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_SET_FILTER, "pid == 1",
		     "PERF_EVENT_IOC_SET_FILTER, arg: \"pid == 1\"");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_ID, &id, "PERF_EVENT_IOC_ID, arg: [%llu]", id);
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_SET_BPF, other, "PERF_EVENT_IOC_SET_BPF, arg: %d" PERF,
		     other);
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1, "PERF_EVENT_IOC_PAUSE_OUTPUT, arg: 1");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_QUERY_BPF, query,
		     "PERF_EVENT_IOC_QUERY_BPF, arg: { ids_len: 1 }");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr,
		     "PERF_EVENT_IOC_MODIFY_ATTRIBUTES, arg: { %s, %s }",
		     "type: PERF_TYPE_SOFTWARE, size: 64, config: PERF_COUNT_SW_TASK_CLOCK",
		     "sample_period: 1000000000, disabled: 1");
	set_param("show_prefix", "N");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_ID, &id, "PERF_ID, arg: [%llu]", id);
}

/* Attaches a program that does nothing to a new event, and returns the program's id. */
static __u32 attach_program(int *event)
{
	struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	char *tracepoint = read_file("/sys/kernel/tracing/events/sched/sched_process_fork/id");
	union bpf_attr load = {}, ask = {};
	struct bpf_prog_info info = {};
	struct perf_event_attr attr;

	load.prog_type = BPF_PROG_TYPE_TRACEPOINT;
	load.insn_cnt = ARRAY_SIZE(code);
	load.insns = (uintptr_t)code;
	load.license = (uintptr_t)"GPL";
	ask.info.bpf_fd = MUST(syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load)));
	ask.info.info_len = sizeof(info);
	ask.info.info = (uintptr_t)&info;
	MUST(syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &ask, sizeof(ask)));
	*event = open_event(&attr, PERF_TYPE_TRACEPOINT, atoi(tracepoint));
	MUST(ioctl(*event, PERF_EVENT_IOC_SET_BPF, ask.info.bpf_fd));
	return info.id;
}

TEST(perf_query_lists_programs)
{
	__u32 query[6] = { 4 }, first, second;
	int fd;

	if (syscall(SYS_bpf, -1, NULL, 0) && errno == ENOSYS)
		SKIP(return, "this kernel has no bpf()");
	first = attach_program(&fd);
	second = attach_program(&fd);
	trace_self("ioctl");
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_QUERY_BPF, query,
		     "PERF_EVENT_IOC_QUERY_BPF, arg: { ids_len: 4, prog_cnt: 2, ids: [%u, %u] }",
		     first, second);
	query[0] = 1;
	EXPECT_IOCTL(fd, PERF_EVENT_IOC_QUERY_BPF, query,
		     "PERF_EVENT_IOC_QUERY_BPF, arg: { ids_len: 1, prog_cnt: 2, ids: [%u] }",
		     first);
	EXPECT_EQ(-1, result);
}

TEST(termios)
{
	struct termios2 modes = {
		.c_iflag = ICRNL | IXON, .c_oflag = OPOST | TAB3, .c_cflag = B9600 | CS8 | CREAD,
		.c_lflag = ISIG | ECHO, .c_cc = { [VINTR] = 3, [VMIN] = 1 },
	};
	const char *form = "c_iflag: ICRNL|IXON, c_oflag: OPOST|TAB3, c_cflag: %s|CS8|CREAD, %s%s";
	const char *local = "c_lflag: ISIG|ECHO, c_line: 0, ";
	const char *cc = "c_cc: [3, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]";
	const char *shown = text(form, "B9600", local, cc);
	int master, tty = open_pty(&master);

	trace_self("ioctl");
	EXPECT_IOCTL(tty, 0x5402, at_page_end(&modes, sizeof(struct termios)),
		     "TCSETS, arg: { %s }", shown);
	EXPECT_IOCTL(master, TCSETSW, &modes, "TCSETSW, arg: { %s }", shown);
	EXPECT_IOCTL(tty, TCGETS, &modes, "TCGETS, arg: { %s }", shown);
	modes.c_cflag = BOTHER | CS8 | CREAD;
	modes.c_ispeed = 12345;
	modes.c_ospeed = 12345;
	shown = text(form, "BOTHER", local, cc);
	EXPECT_IOCTL(tty, TCSETSF2, &modes,
		     "TCSETSF2, arg: { %s, c_ispeed: 12345, c_ospeed: 12345 }", shown);
	EXPECT_IOCTL(tty, TCGETS2, &modes,
		     "TCGETS2, arg: { %s, c_ispeed: 12345, c_ospeed: 12345 }", shown);
}

TEST(terminal)
{
	const char *shown = "{ ws_row: 24, ws_col: 80, ws_xpixel: 1, ws_ypixel: 2 }";
	int master, tty = open_pty(&master), null = open_null(), number;
	struct winsize size = { 24, 80, 1, 2 };

	trace_self("ioctl");
	EXPECT_IOCTL(master, TIOCSWINSZ, &size, "TIOCSWINSZ, arg: %s", shown);
	EXPECT_IOCTL(tty, TIOCGWINSZ, &size, "TIOCGWINSZ, arg: %s", shown);
	EXPECT_IOCTL(null, TIOCGWINSZ, &size, "TIOCGWINSZ, arg: %p", &size);
	EXPECT_IOCTL(master, ~0xffffffffUL | 0x80045430, &number, "TIOCGPTN, arg: [%d]", number);
	EXPECT_IOCTL(tty, TIOCINQ, &number, "FIONREAD, arg: [0]");
	EXPECT_IOCTL(tty, TCFLSH, TCIOFLUSH, "TCFLSH, arg: TCIOFLUSH");
	EXPECT_IOCTL(tty, TCXONC, TCOON, "TCXONC, arg: TCOON");
	EXPECT_IOCTL(tty, TIOCEXCL, 0x1234, "TIOCEXCL");
	EXPECT_IOCTL(master, TIOCSIG, SIGINT, "TIOCSIG, arg: SIGINT");
	number = TIOCM_DTR | TIOCM_RTS;
	EXPECT_IOCTL(tty, TIOCMBIS, &number, "TIOCMBIS, arg: [TIOCM_DTR|TIOCM_RTS]");
	number = spawn_sleeper("victim");
	EXPECT_IOCTL(tty, TIOCSPGRP, &number, "TIOCSPGRP, arg: [%d (victim)]", number);
}

TEST(interfaces)
{
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0)), local = MUST(socket(AF_UNIX, SOCK_DGRAM, 0));
	const char *lo = "{ ifr_name: \"lo\" } => { ifr_name: \"lo\"";
	struct ifreq req = { .ifr_name = "lo" }, none = { .ifr_name = "none" };
	struct ifconf conf = {};

	trace_self("ioctl");
	EXPECT_IOCTL(fd, SIOCGIFMTU, &req, "SIOCGIFMTU, arg: %s, ifr_mtu: %d }", lo, req.ifr_mtu);
	EXPECT_IOCTL(fd, SIOCGIFFLAGS, &req,
		     "SIOCGIFFLAGS, arg: %s, ifr_flags: IFF_UP|IFF_LOOPBACK|IFF_RUNNING }", lo);
	EXPECT_IOCTL(fd, SIOCGIFHWADDR, &req, "SIOCGIFHWADDR, arg: %s, ifr_hwaddr: %s }", lo,
		     "{ sa_family: ARPHRD_LOOPBACK, sa_data: 00:00:00:00:00:00 }");
	EXPECT_IOCTL(fd, SIOCGIFADDR, &req, "SIOCGIFADDR, arg: %s, ifr_addr: %s }", lo,
		     "{ sa_family: AF_INET, sin_addr: 127.0.0.1 }");
	none.ifr_addr = req.ifr_addr;
	EXPECT_IOCTL(fd, SIOCSIFADDR, &none, "SIOCSIFADDR, arg: { ifr_name: \"none\", %s }",
		     "ifr_addr: { sa_family: AF_INET, sin_addr: 127.0.0.1 }");
	EXPECT_IOCTL(local, SIOCSIFADDR, &none, "SIOCSIFADDR, arg: %p", &none);
	EXPECT_IOCTL(fd, SIOCGIFINDEX, &req, "SIOCGIFINDEX, arg: %s, ifr_ifindex: 1 }", lo);
	EXPECT_IOCTL(fd, SIOCGIFNAME, &req,
		     "SIOCGIFNAME, arg: { ifr_ifindex: 1 } => { ifr_name: \"lo\" }");
	EXPECT_IOCTL(fd, SIOCGIFMTU, &none, "SIOCGIFMTU, arg: { ifr_name: \"none\" }");
	EXPECT_IOCTL(fd, SIOCGIFMTU, NULL, "SIOCGIFMTU, arg: NULL");
	none.ifr_data = BAD_ADDRESS;
	EXPECT_IOCTL(fd, SIOCETHTOOL, &none,
		     "SIOCETHTOOL, arg: { ifr_name: \"none\", ifr_data: 0x1000 }");
	EXPECT_IOCTL(fd, SIOCGIFCONF, &conf,
		     "SIOCGIFCONF, arg: { ifc_len: 0, %s } => { ifc_len: %d, %s }",
		     "ifc_buf: NULL", conf.ifc_len, "ifc_buf: NULL");
	EXPECT_IOCTL(fd, FIOSETOWN, &self, "FIOSETOWN, arg: [%d (test)]", self);
}

TEST(integers)
{
	int random = MUST(open("/dev/urandom", O_RDONLY)), null = open_null(), number = -5;
	__u64 wide = 1ULL << 40;

	trace_self("ioctl");
	EXPECT_IOCTL(null, SNDCTL_DSP_SPEED, &number, "SNDCTL_DSP_SPEED, arg: [-5]");
	EXPECT_IOCTL(null, VIDIOC_S_STD, &wide, "VIDIOC_S_STD, arg: [%llu]", wide);
	EXPECT_IOCTL(random, RNDGETENTCNT, &number, "RNDGETENTCNT, arg: [%d]", number);
	EXPECT_IOCTL(null, KVM_CHECK_EXTENSION, 17, "KVM_CHECK_EXTENSION, arg: 17");
	EXPECT_IOCTL(null, KVM_CHECK_EXTENSION, KVM_CAP_IRQFD,
		     "KVM_CHECK_EXTENSION, arg: KVM_CAP_IRQFD");
	/* Their headers say a pointer to an int, a pointer to a long, and an int to read. */
	EXPECT_IOCTL(null, FICLONE, random, "FICLONE, arg: %d</dev/urandom>", random);
	number = FS_APPEND_FL;
	EXPECT_IOCTL(null, FS_IOC_SETFLAGS, at_page_end(&number, sizeof(number)),
		     "FS_IOC_SETFLAGS, arg: [FS_APPEND_FL]");
	EXPECT_IOCTL(null, EVIOCGRAB, 1, "EVIOCGRAB, arg: 1");
}

TEST(names)
{
	int fd = open_null();

	trace_self("ioctl");
	EXPECT_NAMED(fd, KVM_SET_USER_MEMORY_REGION);
	EXPECT_NAMED(fd, DRM_IOCTL_VERSION);
	EXPECT_NAMED(fd, DRM_IOCTL_I915_GEM_EXECBUFFER2);
	EXPECT_NAMED(fd, VIDIOC_QUERYBUF);
	EXPECT_NAMED(fd, VIDIOC_G_EDID);
	EXPECT_NAMED(fd, SNDRV_PCM_IOCTL_HW_PARAMS);
	EXPECT_NAMED(fd, SNDRV_PCM_IOCTL_STATUS);
	EXPECT_NAMED(fd, SOUND_MIXER_READ_VOLUME);
	EXPECT_NAMED(fd, BLKGETSIZE64);
	EXPECT_NAMED(fd, LOOP_CONFIGURE);
	EXPECT_NAMED(fd, FS_IOC_GETFLAGS);
	EXPECT_NAMED(fd, SIOCADDRT);
	EXPECT_NAMED(fd, KDGKBTYPE);
	EXPECT_NAMED(fd, VT_GETMODE);
	EXPECT_NAMED(fd, EVIOCGNAME(256));
	EXPECT_NAMED(fd, EVIOCGBIT(1, 96));
	EXPECT_NAMED(fd, EVIOCGABS(53));
	EXPECT_IOCTL(fd, 0xc0045401, 0x1000, "SNDCTL_TMR_TIMEBASE, arg: 0x1000");
	EXPECT_IOCTL(fd, 0xc018f37e, 0x1000,
		     "_IOC(_IOC_READ|_IOC_WRITE, 0xf3, 0x7e, 0x18), arg: 0x1000");
	EXPECT_IOCTL(fd, 0, 0, "_IOC(_IOC_NONE, 0x0, 0x0, 0x0), arg: 0@@");
	EXPECT_IOCTL(fd, _IOWR('d', 0, char[200]), 0x1000,
		     "_IOC(_IOC_READ|_IOC_WRITE, 0x64, 0x0, 0xc8), arg: 0x1000");
}

TEST(shared_numbers)
{
	int master, tty = open_pty(&master), null = open_null();
	struct termios modes = {};

	trace_self("ioctl");
	EXPECT_NOTED(null, TCSETS, &modes, " [or SNDCTL_TMR_START]", "TCSETS, arg: %p", &modes);
	EXPECT_NAMED(tty, VT_GETSTATE);
	ioctl(999, TCSETS, &modes);
	EXPECT_CALL(self, "ioctl(fd: 999, cmd: TCSETS, arg: %p) = %s [or SNDCTL_TMR_START]%s",
		    &modes, failure(EBADF), ABI_NOTE);

	set_param("ops", "SNDCTL_TMR_START");
	ioctl(tty, TCSETS, BAD_ADDRESS);
	set_param("ops", "TCSETS");
	ioctl(master, TCSETS, BAD_ADDRESS);
	EXPECT_EQ(0, count_matches(read_trace(), self, text("ioctl(fd: %d<@@TCSETS@@", tty)));
	EXPECT_EQ(1, count_matches(read_trace(), self, text("ioctl(fd: %d<@@TCSETS@@", master)));
}

TEST(drm_driver_decides)
{
	int fd;

	if (guest_module("vgem"))
		SKIP(return, "this kernel has no vgem module");
	fd = MUST(open("/dev/dri/renderD128", O_RDWR));
	trace_self("ioctl");
	EXPECT_NAMED(fd, DRM_IOCTL_VGEM_FENCE_ATTACH);
	EXPECT_NAMED(fd, DRM_IOCTL_VGEM_FENCE_SIGNAL);
	EXPECT_IOCTL(fd, _IOWR('d', 0, char[200]), 0x1000, "DRM_IOCTL_VERSION(200), arg: 0x1000");
	EXPECT_IOCTL(fd, _IOWR('d', 0x41, char[24]), 0x1000,
		     "DRM_IOCTL_VGEM_FENCE_ATTACH(24), arg: 0x1000");
	close(fd);
	guest_module("-r vgem");
}

/* All that these headers define with _IO(), over 400 commands, in lists that fit a parameter. */
TEST(whole_headers_are_known)
{
	const char *media = "sound/asound.h sound/asequencer.h linux/soundcard.h linux/videodev2.h";
	const char *others = "vhost.h input.h cec.h dm-ioctl.h rtc.h fd.h lirc.h if_tun.h ppdev.h";
	const char *defined = "^#\\s*define\\s+\\K[A-Z]\\w+(?=\\s+_S?IO[RW]*\\s*\\()";
	unsigned int lists = 0, major, minor;
	struct utsname system;
	char list[4096];
	FILE *names;
	/* Where we are cross-compiled, /usr/include can be newer than the kernel. */
	const char *include = "cd /usr/$(uname -m)-linux-gnu/include 2>&- || cd /usr/include";

	uname(&system);
	if (sscanf(system.release, "%u.%u", &major, &minor) == 2 &&
	    major * 256 + minor < LINUX_VERSION_MAJOR * 256 + LINUX_VERSION_PATCHLEVEL)
		SKIP(return, "these headers are newer than the kernel");
	names = popen(text("(%s; cat %s; cd linux; cat %s) | grep -oP '%s' | %s",
			   include, media, others, defined, "xargs -n 100 | tr ' ' ,"), "r");
	ASSERT_TRUE(!!names);
	trace_self("ioctl");
	for (; fgets(list, sizeof(list), names); lists++)
		EXPECT_EQ(0, try_param("ops", list));
	EXPECT_GT(lists, 4);
	pclose(names);
}

/* Asks the module itself, through a filter that refuses a name it does not know. */
TEST(every_family_is_known)
{
	static const char *const names[] = {
		"KVM_RUN", "DRM_IOCTL_MODE_ATOMIC", "DRM_IOCTL_AMDGPU_CS", "DRM_IOCTL_VIRTGPU_MAP",
		"VIDIOC_STREAMON", "SNDRV_CTL_IOCTL_ELEM_READ", "SNDCTL_DSP_SETFMT", "EVIOCGNAME",
		"UI_DEV_SETUP", "BLKPG", "BLKTRACESETUP", "LOOP_SET_FD", "FS_IOC_FIEMAP",
		"BTRFS_IOC_SNAP_CREATE_V2", "SIOCGIWNAME", "SIOCGSTAMP_NEW", "TIOCGRS485",
		"TIOCGISO7816", "CDROMEJECT", "HDIO_GETGEO", "FBIOGET_VSCREENINFO", "I2C_RDWR",
		"NVME_IOCTL_ADMIN_CMD", "DM_TABLE_LOAD", "VFIO_IOMMU_MAP_DMA", "UFFDIO_API",
		"USBDEVFS_SUBMITURB", "VHOST_SET_OWNER", "TUNSETIFF", "BINDER_WRITE_READ",
		"IOCTL_PRIVCMD_MMAP", "SECCOMP_IOCTL_NOTIF_RECV", "PTP_CLOCK_GETCAPS",
		"SG_IO", "SCSI_IOCTL_GET_IDLUN", "HCIGETDEVINFO", "XFS_IOC_FSGEOMETRY",
	};
	unsigned int i;

	trace_self("ioctl");
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(0, try_param("ops", names[i]))
			TH_LOG("%s is unknown", names[i]);
	}
	EXPECT_EQ(EINVAL, try_param("ops", "KVM_WALK"));
	EXPECT_EQ(EINVAL, try_param("ops", "SIOCIWFIRST"));
}

/* In a 32-bit program, the header gives this command another size. */
TEST(perf_takes_the_64bit_size_too)
{
	struct perf_event_attr attr;
	int fd = open_event(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	__u64 id;

	trace_self("ioctl");
	EXPECT_IOCTL(fd, _IOR('$', 7, __u64), &id, "PERF_EVENT_IOC_ID%s, arg: [%llu]",
		     IS_32BIT ? "(8)" : "", id);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS

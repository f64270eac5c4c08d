// SPDX-License-Identifier: GPL-2.0
/* ioctl: keys and passphrases show only with string_size, and only to who asked. */
#include <linux/dm-ioctl.h>
#include <linux/fscrypt.h>
#include <linux/loop.h>
#include <linux/sed-opal.h>
#include <linux/videodev2.h>
#include <sound/asound.h>

#include "../../module/debugfs/control.h"
#include "ioctls.h"

#define SECRET	"hunter2!"

/* JSON has all six registers, so none may keep what was last copied through it. */
#define TELL(fd, cmd, arg)	syscall(SYS_ioctl, fd, cmd, arg, 0L, 0L, 0L)

/* Makes five calls that carry the secret. */
static void tell_secrets(int fd)
{
	struct fscrypt_add_key_arg *add = calloc(1, sizeof(*add) + sizeof(SECRET));
	struct loop_info64 loop = { .lo_encrypt_key_size = 8, .lo_encrypt_key = SECRET };
	struct opal_lock_unlock unlock = { .session.opal_key = { .key_len = 8, .key = SECRET } };
	struct opal_key key = { .key_len = 8, .key = SECRET };
	struct snd_ctl_elem_value control = {};

	add->raw_size = 8;
	memcpy(add->raw, SECRET, 8);
	memcpy(control.value.bytes.data, SECRET, 8);
	TELL(fd, FS_IOC_ADD_ENCRYPTION_KEY, add);
	TELL(fd, LOOP_SET_STATUS64, &loop);
	TELL(fd, IOC_OPAL_LOCK_UNLOCK, &unlock);
	TELL(fd, IOC_OPAL_TAKE_OWNERSHIP, &key);
	TELL(fd, SNDRV_CTL_IOCTL_ELEM_WRITE, &control);
}

/* As text, or as the number that a union's other arm would make of it. */
static bool gives_away(const char *all)
{
	const __u32 low = 'h' | 'u' << 8 | 'n' << 16 | 't' << 24;
	__u64 whole;

	memcpy(&whole, SECRET, sizeof(whole));
	return strstr(all, "hunt") || strstr(all, text("%u", low)) ||
	       strstr(all, text("%x", low)) || strstr(all, text("%llu", whole)) ||
	       strstr(all, "104, 117");
}

TEST(only_the_length_by_default)
{
	int fd = open_null();
	char *all;

	trace_self("ioctl");
	tell_secrets(fd);
	all = read_file(FILES "trace");
	EXPECT_FALSE(gives_away(all))
		TH_LOG("%s", all);
	EXPECT_LINE(self, "@@FS_IOC_ADD_ENCRYPTION_KEY, @@raw_size: 8, @@raw: <8 bytes> }@@");
	EXPECT_LINE(self, "@@LOOP_SET_STATUS64, arg: { @@lo_encrypt_key: <32 bytes>, @@");
	EXPECT_LINE(self, "@@IOC_OPAL_LOCK_UNLOCK, @@key_len: 8, @@key: <256 bytes> } }, @@");
	EXPECT_LINE(self, "@@IOC_OPAL_TAKE_OWNERSHIP, arg: { lr: 0, @@key: <256 bytes> }@@");
	EXPECT_LINE(self, "@@SNDRV_CTL_IOCTL_ELEM_WRITE, arg: { @@ bytes: <512 bytes>@@");

	/* What was not asked for at the time is gone. */
	set_param("string_size", "64");
	set_param("format", "json");
	all = read_file(FILES "trace");
	EXPECT_EQ(1, occurrences(all, "raw: <8 bytes>"));
	EXPECT_FALSE(gives_away(all));
}

TEST(string_size_shows_them)
{
	struct v4l2_query_ext_ctrl control = { .dims = { 1, 2, 3, 4 } };
	int fd = open_null();

	trace_self("ioctl");
	set_param("string_size", "8");
	tell_secrets(fd);
	EXPECT_LINE(self, "@@FS_IOC_ADD_ENCRYPTION_KEY, arg: { @@raw: \"" SECRET "\" }@@");
	EXPECT_LINE(self, "@@LOOP_SET_STATUS64, @@lo_encrypt_key: \"" SECRET "\"..., %s@@",
		    "lo_init: [0, ...] }");
	EXPECT_LINE(self, "@@IOC_OPAL_LOCK_UNLOCK, arg: { @@key: \"" SECRET "\"... } }, @@");
	EXPECT_IOCTL(fd, VIDIOC_QUERY_EXT_CTRL, &control, "VIDIOC_@@, dims: [1, 2, ...] }");
	set_param("string_size", "16");
	EXPECT_IOCTL(fd, VIDIOC_QUERY_EXT_CTRL, &control, "VIDIOC_@@, dims: [1, 2, 3, 4] }");
}

/* dm-crypt's key is in the table that follows the struct. */
TEST(a_device_mapper_table_stays_out)
{
	struct {
		struct dm_ioctl head;
		struct dm_target_spec target;
		char parameters[64];
	} load = {
		{ { 4 }, sizeof(load), sizeof(load.head), 1, .name = "vault" },
		{ .target_type = "crypt" }, "aes-xts-plain64 " SECRET " 0 /dev/sda 0",
	};
	int fd = open_null();

	trace_self("ioctl");
	TELL(fd, DM_TABLE_LOAD, &load);
	EXPECT_LINE(self, "@@DM_TABLE_LOAD, arg: { @@name: \"vault\"@@");
	EXPECT_FALSE(gives_away(read_file(FILES "trace")));
}

TEST(another_instance_asking_changes_nothing)
{
	int instance = MUST(open(SYSBEAUTY_DEVICE, O_RDWR)), fd = open_null();
	static char theirs[1 << 16];
	size_t len = 0, got;
	char *ours;

	trace_self("ioctl");
	MUST(dprintf(instance, "string_size=8"));
	MUST(dprintf(instance, "syscalls=ioctl"));
	MUST(dprintf(instance, "pids=%d", self));
	MUST(dprintf(instance, "enabled=Y"));
	tell_secrets(fd);
	ours = read_file(FILES "trace");
	EXPECT_EQ(1, occurrences(ours, "raw: <8 bytes>"));
	EXPECT_FALSE(gives_away(ours));

	fd = MUST(ioctl(instance, SYSBEAUTY_OPEN, "trace"));
	while ((got = MUST(read(fd, theirs + len, sizeof(theirs) - 1 - len))))
		len += got;
	EXPECT_EQ(1, occurrences(theirs, "raw: \"" SECRET "\""));
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS

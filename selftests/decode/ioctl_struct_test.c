// SPDX-License-Identifier: GPL-2.0
/* ioctl: structs from the headers. /dev/null refuses every command, which shows the input alone. */
#include <linux/blkpg.h>
#include <linux/btrfs.h>
#include <linux/cdrom.h>
#include <linux/dm-ioctl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/kvm.h>
#include <linux/loop.h>
#include <linux/ptp_clock.h>
#include <linux/rtc.h>
#include <linux/uinput.h>
#include <linux/userfaultfd.h>
#include <linux/vfio.h>
#include <linux/videodev2.h>
#include <sched.h>
#include <scsi/sg.h>
#include <sys/mman.h>

#include "ioctls.h"

#define EXPECT_STRUCT(fd, cmd, arg, ...) \
	EXPECT_IOCTL(fd, cmd, arg, "%s, arg: %s", #cmd, text(__VA_ARGS__))

TEST(userfaultfd)
{
	int fd = MUST(syscall(SYS_userfaultfd, 0)), null = open_null();
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_api api = { UFFD_API, UFFD_FEATURE_THREAD_ID };
	struct uffdio_register area = { { (uintptr_t)page, 4096 }, UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_zeropage zero = { area.range, UFFDIO_ZEROPAGE_MODE_DONTWAKE };
	const char *range = text("{ start: %p, len: 4096 }", page), *asked;

	trace_self("ioctl");
	EXPECT_STRUCT(fd, UFFDIO_API, &api,
		      "{ api: 0xaa, features: UFFD_FEATURE_THREAD_ID } => { api: 0xaa, %s, %s }",
		      "features: UFFD_FEATURE_@@",
		      "ioctls: 1<<_UFFDIO_REGISTER|1<<_UFFDIO_UNREGISTER@@|1<<_UFFDIO_API");
	asked = text("range: %s, mode: UFFDIO_REGISTER_MODE_MISSING", range);
	EXPECT_STRUCT(fd, UFFDIO_REGISTER, &area, "{ %s } => { %s, ioctls: 1<<_UFFDIO_WAKE|@@ }",
		      asked, asked);
	asked = text("range: %s, mode: UFFDIO_ZEROPAGE_MODE_DONTWAKE", range);
	EXPECT_STRUCT(fd, UFFDIO_ZEROPAGE, &zero, "{ %s } => { %s, zeropage: 4096 }", asked, asked);
	/* Its header says that it is output. */
	EXPECT_STRUCT(null, UFFDIO_UNREGISTER, &area.range, "%s", range);
}

/* Returns the number of a loop device that is free, or -1 if this kernel has none. */
static int free_loop(void)
{
	guest_module("loop");
	return ioctl(open("/dev/loop-control", O_RDWR), LOOP_CTL_GET_FREE);
}

TEST(loop_device)
{
	struct loop_config config = {
		.block_size = 512,
		.info = {
			.lo_offset = 1024, .lo_file_name = "disk\n",
			.lo_flags = LO_FLAGS_AUTOCLEAR | LO_FLAGS_PARTSCAN,
		},
	};
	const char *middle = text("lo_encrypt_type: LO_CRYPT_NONE, lo_encrypt_key_size: 0, %s",
				  "lo_flags: LO_FLAGS_AUTOCLEAR|LO_FLAGS_PARTSCAN");
	const char *rest = text("lo_file_name: \"disk\\n\", lo_crypt_name: \"\", %s",
				"lo_encrypt_key: <32 bytes>, lo_init: <16 bytes>");
	struct blkpg_partition partition = { 4096, 8192, 1 };
	struct blkpg_ioctl_arg add = { BLKPG_ADD_PARTITION, 0, sizeof(partition), &partition };
	int number = free_loop(), loop;
	__u64 range[] = { 4096, 512 };
	struct loop_info old;
	struct stat file;

	if (number < 0)
		SKIP(return, "this kernel has no loop devices");
	trace_in_scratch("ioctl");
	config.fd = make_file("disk");
	MUST(ftruncate(config.fd, 1 << 20));
	MUST(fstat(config.fd, &file));
	loop = MUST(open(text("/dev/loop%d", number), O_RDWR));
	EXPECT_STRUCT(loop, LOOP_CONFIGURE, &config,
		      "{ fd: %s, block_size: 512, info: { %s, %s, %s, %s } }", named(config.fd),
		      "lo_device: 0, lo_inode: 0, lo_rdevice: 0",
		      "lo_offset: 1024, lo_sizelimit: 0, lo_number: 0", middle, rest);
	ASSERT_EQ(0, result);
	/* This one has longs, and the same number in both ABIs. */
	EXPECT_STRUCT(loop, LOOP_GET_STATUS, &old,
		      "{ lo_number: %d, lo_device: %lu, lo_inode: %lu, %s, %s, %s <%zu bytes> }",
		      number, (unsigned long)old.lo_device, (unsigned long)file.st_ino,
		      "lo_rdevice: 0, lo_offset: 1024", middle,
		      "lo_name: \"disk\\n\", lo_encrypt_key: <32 bytes>, lo_init:",
		      sizeof(old.lo_init));
	EXPECT_STRUCT(loop, BLKPG, &add, "{ op: BLKPG_ADD_PARTITION, flags: 0, datalen: %zu, %s }",
		      sizeof(partition), "data: { start: 4096, length: 8192, pno: 1 }");
	EXPECT_STRUCT(loop, BLKZEROOUT, range, "[4096, 512]");
}

TEST(extents)
{
	struct fiemap *map = calloc(1, sizeof(*map) + 2 * sizeof(*map->fm_extents));
	const char *head = "fm_start: 0, fm_length: 65536, fm_flags: FIEMAP_FLAG_SYNC", *dir;
	char label[FSLABEL_MAX];
	int fd, flags;

	/* Only older kernels keep the checksum of ext4 in a module. */
	guest_module("crc32c_generic");
	if (free_loop() < 0 || guest_module("ext4"))
		SKIP(return, "this kernel has no loop devices, or no ext4");
	dir = trace_in_scratch("ioctl");
	MUST(unshare(CLONE_NEWNS));
	MUST(syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(mkdir("on", 0700));
	ASSERT_EQ(0, system("mkfs.ext4 -q -O ^has_journal -b 1024 -L tiny disk 1024 >/dev/null"));
	ASSERT_EQ(0, system("mount -t ext4 -o loop disk on"));
	fd = make_file(text("%s/on/file", dir));
	*map = (struct fiemap){ .fm_length = 65536, .fm_flags = FIEMAP_FLAG_SYNC };

	/* Given no room, the kernel only counts. */
	EXPECT_STRUCT(fd, FS_IOC_FIEMAP, map, "{ %s, fm_extent_count: 0 } => { %s, %s }", head,
		      head, "fm_mapped_extents: 1, fm_extent_count: 0, fm_extents: []");
	map->fm_extent_count = 2;
	EXPECT_STRUCT(fd, FS_IOC_FIEMAP, map,
		      "{ %s, fm_extent_count: 2 } => { %s, %s: [{ %s: %llu, %s }] }", head, head,
		      "fm_mapped_extents: 1, fm_extent_count: 2, fm_extents",
		      "fe_logical: 0, fe_physical", map->fm_extents->fe_physical,
		      "fe_length: 1024, fe_flags: FIEMAP_EXTENT_LAST");
	EXPECT_STRUCT(fd, FS_IOC_GETFLAGS, &flags, "[FS_EXTENT_FL]");
	/* ext4 has it from Linux 5.17. */
	if (!ioctl(fd, FS_IOC_GETFSLABEL, label))
		EXPECT_STRUCT(fd, FS_IOC_GETFSLABEL, label, "\"tiny\"");
	else
		EXPECT_EQ(ENOTTY, errno);
}

TEST(input_device)
{
	struct uinput_setup setup = { { BUS_VIRTUAL, 0x12, 0x34, 1 }, "pedal" };
	const char *id = "{ bustype: BUS_VIRTUAL, vendor: 0x12, product: 0x34, version: 0x1 }";
	struct uinput_abs_setup axis = { ABS_Y, { .minimum = -5, .maximum = 5 } };
	char name[96], *node;
	int maker, fd;

	if (guest_module("-a uinput evdev"))
		SKIP(return, "this kernel has no uinput module");
	maker = MUST(open("/dev/uinput", O_RDWR));
	trace_self("ioctl");
	EXPECT_STRUCT(maker, UI_SET_EVBIT, EV_KEY, "EV_KEY");
	EXPECT_STRUCT(maker, UI_SET_KEYBIT, BTN_LEFT, "BTN_LEFT");
	MUST(ioctl(maker, UI_SET_KEYBIT, KEY_A));
	MUST(ioctl(maker, UI_SET_EVBIT, EV_ABS));
	MUST(ioctl(maker, UI_ABS_SETUP, &axis));
	EXPECT_STRUCT(maker, UI_DEV_SETUP, &setup,
		      "{ id: %s, name: \"pedal\", ff_effects_max: 0 }", id);
	MUST(ioctl(maker, UI_DEV_CREATE));
	EXPECT_STRUCT(maker, UI_GET_SYSNAME(96), name, "\"%s\"", name);

	node = text("ln -sf /dev/input/$(cd /sys/class/input/%s && echo event*) %s/node", name,
		    scratch_dir());
	ASSERT_EQ(0, system(node));
	fd = MUST(open(strrchr(node, ' ') + 1, O_RDONLY));
	EXPECT_STRUCT(fd, EVIOCGID, name, "%s", id);
	EXPECT_STRUCT(fd, EVIOCGNAME(96), name, "\"pedal\"");
	EXPECT_STRUCT(fd, EVIOCGNAME(3), name, "\"ped\"...");
	EXPECT_STRUCT(fd, EVIOCGBIT(0, 8), name, "[EV_SYN, EV_KEY, EV_ABS]");
	EXPECT_STRUCT(fd, EVIOCGBIT(1, 96), name, "[KEY_A, BTN_LEFT]");
	EXPECT_STRUCT(fd, EVIOCGABS(1), name,
		      "{ value: 0, minimum: -5, maximum: 5, fuzz: 0, flat: 0, resolution: 0 }");
}

TEST(clocks)
{
	struct ptp_extts_request request = { 2, PTP_ENABLE_FEATURE | PTP_RISING_EDGE | 1 << 20 };
	int rtc = open("/dev/rtc0", O_RDONLY), null = open_null();
	struct rtc_time now;

	trace_self("ioctl");
	EXPECT_STRUCT(null, PTP_EXTTS_REQUEST, &request,
		      "{ index: 2, flags: PTP_ENABLE_FEATURE|PTP_RISING_EDGE|0x100000 }");
	request.flags = 0;
	request.rsv[1] = 1;
	EXPECT_STRUCT(null, PTP_EXTTS_REQUEST, &request, "{ index: 2, flags: 0, rsv: <8 bytes> }");
	EXPECT_STRUCT(null, RTC_RD_TIME, &now, "%p", &now);
	if (rtc < 0)
		SKIP(return, "this kernel has no real-time clock");
	EXPECT_STRUCT(rtc, RTC_RD_TIME, &now,
		      "{ tm_sec: %d, tm_min: %d, tm_hour: %d, tm_mday: %d, tm_mon: %d, %s: %d, @@ }",
		      now.tm_sec, now.tm_min, now.tm_hour, now.tm_mday, now.tm_mon, "tm_year",
		      now.tm_year);
}

/* libc's kernel headers leave out DRM's. */
TEST(drm_structs_grow)
{
	struct {
		__u64 capability, value, more;
	} cap = { 5 };
	int null = open_null(), fd;

	if (guest_module("vgem"))
		SKIP(return, "this kernel has no vgem module");
	fd = MUST(open("/dev/dri/renderD128", O_RDWR));
	trace_self("ioctl");
	EXPECT_IOCTL(fd, _IOWR('d', 0x0c, __u64[2]), &cap,
		     "DRM_IOCTL_GET_CAP, arg: %s value: %llu }",
		     "{ capability: DRM_CAP_PRIME } => { capability: DRM_CAP_PRIME,", cap.value);
	EXPECT_IOCTL(fd, _IOWR('d', 0x0c, cap), &cap,
		     "DRM_IOCTL_GET_CAP(24), arg: { %s, ... } => { %s, value: %llu, ... }",
		     "capability: DRM_CAP_PRIME", "capability: DRM_CAP_PRIME", cap.value);
	EXPECT_IOCTL(fd, _IOWR('d', 0x0c, __u64), at_page_end(&cap, 8),
		     "DRM_IOCTL_GET_CAP(8), arg: { capability: DRM_CAP_PRIME }");
	/* Only i915 has a command with this number. */
	EXPECT_IOCTL(fd, _IOW('d', 0x6f, __u64), &cap, "DRM_IOCTL_I915_GEM_SET_CACHING, arg: %p",
		     &cap);
	EXPECT_IOCTL(null, _IOW('d', 0x6f, __u64), &cap,
		     "DRM_IOCTL_I915_GEM_SET_CACHING, arg: { handle: 5, caching: 0 }");
}

TEST(unions)
{
	struct v4l2_format format = {
		V4L2_BUF_TYPE_VIDEO_CAPTURE,
		.fmt.pix = { 640, 480, V4L2_PIX_FMT_YUYV, V4L2_FIELD_NONE },
	};
	struct btrfs_ioctl_vol_args_v2 volume = { .name = "home" };
	struct v4l2_edid edid = {};
	int null = open_null();

	trace_self("ioctl");
	/* The union is at 8 in one ABI, and at 4 in the other. */
	EXPECT_STRUCT(null, VIDIOC_S_FMT, &format, "{ type: %s, fmt: { pix: { %s, %s, @@ } } }",
		      "V4L2_BUF_TYPE_VIDEO_CAPTURE", "width: 640, height: 480",
		      "pixelformat: V4L2_PIX_FMT_YUYV, field: V4L2_FIELD_NONE");
	/* Here a pad is no padding. */
	EXPECT_STRUCT(null, VIDIOC_S_EDID, &edid,
		      "{ pad: 0, start_block: 0, blocks: 0, edid: NULL }");
	format.type = 77;
	EXPECT_STRUCT(null, VIDIOC_S_FMT, &format, "{ type: 77, fmt: { ... } }");
	EXPECT_STRUCT(null, BTRFS_IOC_SNAP_DESTROY_V2, &volume,
		      "{ fd: 0, transid: 0, flags: 0, size: 0, qgroup_inherit: NULL, name: \"home\" }");
	volume.flags = BTRFS_SUBVOL_SPEC_BY_ID;
	volume.subvolid = 257;
	EXPECT_STRUCT(null, BTRFS_IOC_SNAP_DESTROY_V2, &volume,
		      "{ fd: 0, transid: 0, flags: BTRFS_SUBVOL_SPEC_BY_ID, %s, subvolid: 257 }",
		      "size: 0, qgroup_inherit: NULL");
}

TEST(arrays_and_bit_fields)
{
	struct file_dedupe_range *same = calloc(1, sizeof(*same) + 40 * sizeof(*same->info));
	struct dm_ioctl dm = {
		{ 4, 1, 0 }, sizeof(dm), .flags = DM_READONLY_FLAG, .name = "root", .uuid = "LVM-1",
	};
	struct cdrom_tocentry track = { 1, .cdte_adr = 3, .cdte_ctrl = 12, .cdte_format = 2 };
	const char *head = "src_offset: 0, src_length: 0, dest_count";
	int null = open_null();

	trace_self("ioctl");
	EXPECT_STRUCT(null, DM_DEV_CREATE, &dm,
		      "{ version: [4, 1, 0], data_size: 312, %s, %s, %s }",
		      "data_start: 0, target_count: 0, open_count: 0, flags: DM_READONLY_FLAG",
		      "event_nr: 0, dev: 0", "name: \"root\", uuid: \"LVM-1\", data: <7 bytes>");
	EXPECT_STRUCT(null, CDROMREADTOCENTRY, &track,
		      "{ cdte_track: 1, cdte_adr: 3, cdte_ctrl: 12, cdte_format: 2, @@ }");

	for (int i = 0; i < 40; i++)
		same->info[i] = (struct file_dedupe_range_info){ i ? -1 : null, i };
	same->dest_count = 2;
	EXPECT_STRUCT(null, FIDEDUPERANGE, same, "{ %s: 2, info: [%s, %s] }", head,
		      text("{ dest_fd: %s, dest_offset: 0 }", named(null)),
		      "{ dest_fd: -1, dest_offset: 1 }");
	EXPECT_STRUCT(null, FIDEDUPERANGE, at_page_end(same, sizeof(*same)),
		      "{ %s: 2, info: [...] }", head);
	same->dest_count = 40;
	EXPECT_STRUCT(null, FIDEDUPERANGE, same, "{ %s: 40, info: [@@ dest_offset: 31 }, ...] }",
		      head);
}

TEST(structs_that_say_what_they_are)
{
	struct sg_io_hdr scsi = { 'S', SG_DXFER_FROM_DEV, 6, .dxfer_len = 96, .timeout = 1000 };
	struct vfio_iommu_type1_dma_map map = { 16, 3, 0x7000, 0x8000, 4096 };
	struct kvm_userspace_memory_region region = { 1, KVM_MEM_READONLY, 0x1000, 8192, 0x7000 };
	const char *slot = "slot: 1, flags: KVM_MEM_READONLY, guest_phys_addr: 0x1000";
	int null = open_null();

	trace_self("ioctl");
	scsi.cmdp = BAD_ADDRESS;
	EXPECT_STRUCT(null, SG_IO, &scsi, "{ interface_id: 83, %s, %s, %s, %s }",
		      "dxfer_direction: SG_DXFER_FROM_DEV, cmd_len: 6, mx_sb_len: 0",
		      "iovec_count: 0, dxfer_len: 96, dxferp: NULL, cmdp: 0x1000",
		      "sbp: NULL, timeout: 1000", "flags: 0, pack_id: 0, usr_ptr: NULL");
	scsi.interface_id = 'Q';
	EXPECT_STRUCT(null, SG_IO, &scsi, "{ interface_id: 81, ... }");
	EXPECT_STRUCT(null, KVM_SET_USER_MEMORY_REGION, at_page_end(&region, sizeof(region)),
		      "{ %s, memory_size: 8192, userspace_addr: 0x7000 }", slot);

	/* Two commands have this number, and /dev/null takes neither. */
	EXPECT_NOTED(null, VFIO_IOMMU_MAP_DMA, &map, " [or @@]", "VFIO_@@, arg: %p", &map);
	map.argsz = 8;
	EXPECT_STRUCT(null, VFIO_DEVICE_SET_IRQS, &map, "{ argsz: 8, flags: 0x3 }");
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS

// SPDX-License-Identifier: GPL-2.0
/* What each ioctl command takes. They go by name, since a kernel may lack any of them. */
#include <uapi/linux/perf_event.h>

#include "decode/fs/fs.h"
#include "decode/perf/perf.h"
#include "decode/signal/signal.h"
#include "table.h"

#define IN(type)	(&SB_TYPE(SB_IN(type)))
#define OUT(type)	(&SB_TYPE(SB_OUT(type)))
#define INOUT(type)	(&SB_TYPE(SB_INOUT(type)))

#define BY_DIRECTION(type) \
	{ [_IOC_WRITE] = IN(type), [_IOC_READ] = OUT(type), [_IOC_READ | _IOC_WRITE] = INOUT(type) }

/* By sign, width and direction. */
static const struct sb_type *const integers[2][2][_IOC_DIRMASK + 1] = {
	{ BY_DIRECTION(sb_uint), BY_DIRECTION(sb_u64) },
	{ BY_DIRECTION(sb_int), BY_DIRECTION(sb_s64) },
};

/*
 * Families whose _IOR(..., int) and the like mean what they say, but for those
 * in arguments[]. Elsewhere it is as often a value, a struct or another width.
 */
static const char *const truthful[] = {
	"AUTOFS_IOC_*", "BINDER_*", "BLKGET*", "BTRFS_IOC_*", "CEC_*", "EVIOCG*", "F2FS_IOC_*",
	"FAT_IOCTL_*", "FE_READ_*", "HIDIOC[GS]*", "IPMICTL_GET_*", "JSIOCG*", "KVM_SET_*",
	"KVM_X86_*", "LIRC_*", "MCE_*", "MEM[GS]ET*", "NS_GET_MNTNS_ID", "PPPIOC*", "RND*",
	"RTC_*_READ", "SECCOMP_IOCTL_NOTIF_ID_VALID", "SNDCTL_DSP_*", "SNDCTL_TMR_*",
	"SNDRV_*VERSION", "SNDRV_CTL_*", "SNDRV_PCM_*", "SNDRV_RAWMIDI_*", "SNDRV_SEQ_*",
	"SNDRV_TIMER_*", "SOUND_MIXER_READ_*", "SOUND_MIXER_WRITE_*", "SOUND_PCM_READ_*",
	"SPI_IOC_*", "TFD_IOC_*", "TIOC*", "TUNGET*", "UI_GET_*", "USBDEVFS_GET_*", "VDUSE_*",
	"VHOST_[GS]ET_*", "VHOST_VDPA_GET_*", "VHOST_VSOCK_*", "VIDIOC_[GS]_*", "VIDIOC_STREAM*",
	"WDIOC_GET*", "WDIOC_SET*TIMEOUT",
};

static void capture_query(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	sb_capture_memory(cap, address, offsetofend(struct perf_event_query_bpf, ids_len));
}

/* With ENOSPC, the kernel has still written the count and the ids that fit. */
static void capture_answer(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	struct perf_event_query_bpf query;
	struct sb_fact *fact;
	u32 count, kept;

	if ((cap->view.call->ret && cap->view.call->ret != -ENOSPC) ||
	    !sb_peek(cap, &query, address, sizeof(query)))
		return;
	count = min(query.ids_len, query.prog_cnt);
	kept = min_t(u32, count, SB_ARRAY_LIMIT);
	fact = sb_capture_memory(cap, address, struct_size(&query, ids, kept));
	if (fact)
		fact->cut = kept < count;
}

static void print_query(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	static const struct sb_type ids = { SB_ARRAY(sb_uint) };
	const struct sb_fact *in = sb_fact(&p->view, SB_FACT_MEMORY, address), *out;
	const struct perf_event_query_bpf *query;

	out = sb_fact_in(&p->view, p->view.slot | SB_OUTPUT, SB_FACT_MEMORY, address);
	if (!in && !out) {
		sb_put_address(&p->out, address);
		return;
	}
	query = (const void *)(out ?: in)->data;
	sb_printf(&p->out, "{ ids_len: %u", query->ids_len);
	if (out) {
		sb_printf(&p->out, ", prog_cnt: %u, ids: ", query->prog_cnt);
		sb_print_mem(p, &ids,
			     (struct sb_bytes){ query->ids, out->len - sizeof(*query), out->cut });
	}
	sb_puts(&p->out, " }");
}

static const struct sb_type bpf_query = {
	.capture = capture_query, .capture_out = capture_answer, .print = print_query, SB_WORD,
};

static const struct sb_name perf_flags[] = {
	SB_NAME(PERF_IOC_FLAG_GROUP),
	{}
};

static const struct sb_type group = { SB_FLAGS(perf_flags, u32), .prefix = "PERF_IOC_FLAG_" };

static const struct sb_type byte_range = { SB_ARRAY(sb_u64), SB_SIZE(u64[2]) };
static const struct sb_type two_uints = { SB_ARRAY(sb_uint), SB_SIZE(u32[2]) };

/* NULL is for a command that takes nothing. */
static const struct sb_ioctl_argument arguments[] = {
	/* perf */
	{ "PERF_EVENT_IOC_ENABLE", &group },
	{ "PERF_EVENT_IOC_DISABLE", &group },
	{ "PERF_EVENT_IOC_RESET", &group },
	{ "PERF_EVENT_IOC_REFRESH", &sb_int },
	{ "PERF_EVENT_IOC_PERIOD", IN(sb_u64) },
	{ "PERF_EVENT_IOC_SET_OUTPUT", &sb_fd },
	{ "PERF_EVENT_IOC_SET_BPF", &sb_fd },
	{ "PERF_EVENT_IOC_SET_FILTER", &sb_string },
	{ "PERF_EVENT_IOC_ID", OUT(sb_u64) },
	{ "PERF_EVENT_IOC_PAUSE_OUTPUT", &sb_ulong },
	{ "PERF_EVENT_IOC_QUERY_BPF", &bpf_query },
	{ "PERF_EVENT_IOC_MODIFY_ATTRIBUTES", &sb_perf_attr },

	/* Terminals */
	{ "TCGETS", OUT(sb_termios) },
	{ "TIOCGLCKTRMIOS", OUT(sb_termios) },
	{ "TCSETS", IN(sb_termios) },
	{ "TCSETS[WF]", IN(sb_termios) },
	{ "TIOCSLCKTRMIOS", IN(sb_termios) },
	{ "TCGETS2", OUT(sb_termios2) },
	{ "TCSETS*2", IN(sb_termios2) },
	{ "TIOCGWINSZ", OUT(sb_winsize) },
	{ "TIOCSWINSZ", IN(sb_winsize) },
	{ "TIOCGPGRP", OUT(sb_pgid) },
	{ "TIOCSPGRP", IN(sb_pgid) },
	{ "TIOCGSID", OUT(sb_pid) },
	{ "TIOCSIG", &sb_signal },
	{ "TIOCGPTPEER", &sb_open_flags },
	{ "TCXONC", &sb_tty_flow },
	{ "TCFLSH", &sb_tty_queue },
	{ "TIOCMGET", OUT(sb_tty_modem_lines) },
	{ "TIOCMSET", IN(sb_tty_modem_lines) },
	{ "TIOCMBI[CS]", IN(sb_tty_modem_lines) },
	{ "TIOCMIWAIT", &sb_tty_modem_lines },
	{ "TCSBRK*", &sb_ulong },
	{ "TIOCSCTTY", &sb_int },
	{ "TIOCOUTQ", &sb_int_out },
	{ "TIOCGETD", &sb_int_out },
	{ "TIOCGSOFTCAR", &sb_int_out },
	{ "TIOCSETD", &sb_int_in },
	{ "TIOCSSOFTCAR", &sb_int_in },
	{ "TIOCPKT", &sb_int_in },
	{ "TIOC[CS]BRK", NULL },
	{ "TIOCCONS", NULL },
	{ "TIOCEXCL", NULL },
	{ "TIOCNXCL", NULL },
	{ "TIOCNOTTY", NULL },
	{ "TIOCVHANGUP", NULL },
	{ "KDGETMODE", &sb_int_out },
	{ "KDGKBMODE", &sb_int_out },
	{ "VT_OPENQRY", &sb_int_out },
	{ "KDSETMODE", &sb_ulong },
	{ "KDSKBMODE", &sb_ulong },
	{ "VT_ACTIVATE", &sb_ulong },
	{ "VT_WAITACTIVE", &sb_ulong },
	{ "VT_DISALLOCATE", &sb_ulong },
	{ "VT_RELDISP", &sb_ulong },

	/* Any file */
	{ "FIOCLEX", NULL },
	{ "FIONCLEX", NULL },
	{ "FIONBIO", &sb_int_in },
	{ "FIOASYNC", &sb_int_in },
	{ "FIONREAD", &sb_int_out },
	{ "FIGETBSZ", &sb_int_out },
	{ "FIOQSIZE", OUT(sb_s64) },

	/* File systems */
	{ "FIFREEZE", NULL },
	{ "FITHAW", NULL },
	{ "FICLONE", &sb_fd },
	{ "FIBMAP", INOUT(sb_int) },
	{ "FS_IOC*_GETFLAGS", OUT(sb_inode_flags) },
	{ "FS_IOC*_SETFLAGS", IN(sb_inode_flags) },
	{ "FS_IOC_GETFSLABEL", &sb_ioctl_label_out },
	{ "FS_IOC_SETFSLABEL", &sb_ioctl_label_in },
	{ "BTRFS_IOC_SUBVOL_GETFLAGS", OUT(sb_btrfs_flags64) },
	{ "BTRFS_IOC_SUBVOL_SETFLAGS", IN(sb_btrfs_flags64) },
	{ "FS_IOC*_GETVERSION", OUT(sb_uint) },
	{ "FS_IOC*_SETVERSION", IN(sb_uint) },
	{ "EXT4_IOC_RESIZE_FS", IN(sb_u64) },
	{ "*_IOC_SHUTDOWN", IN(sb_uint) },
	{ "BTRFS_IOC_BALANCE_CTL", &sb_int },
	{ "FUSE_DEV_IOC_CLONE", IN(sb_fd) },

	/* Block and loop devices */
	{ "BLKFLSBUF", NULL },
	{ "BLKRRPART", NULL },
	{ "LOOP_CLR_FD", NULL },
	{ "LOOP_SET_CAPACITY", NULL },
	{ "LOOP_CTL_GET_FREE", NULL },
	{ "BLKROGET", &sb_int_out },
	{ "BLKSSZGET", &sb_int_out },
	{ "BLKBSZGET", &sb_int_out },
	{ "BLKALIGNOFF", &sb_int_out },
	{ "BLKPBSZGET", OUT(sb_uint) },
	{ "BLKIOMIN", OUT(sb_uint) },
	{ "BLKIOOPT", OUT(sb_uint) },
	{ "BLKDISCARDZEROES", OUT(sb_uint) },
	{ "BLKSECTGET", OUT(sb_u16) },
	{ "BLKROTATIONAL", OUT(sb_u16) },
	{ "BLKGETSIZE", OUT(sb_ulong) },
	{ "BLKRAGET", OUT(sb_ulong) },
	{ "BLKFRAGET", OUT(sb_ulong) },
	{ "BLKGETSIZE64", OUT(sb_u64) },
	{ "BLK*DISCARD", IN(byte_range) },
	{ "BLKZEROOUT", IN(byte_range) },
	{ "BLKTRACEST*", NULL },
	{ "BLKTRACETEARDOWN", NULL },
	{ "SG_GET_VERSION_NUM", &sb_int_out },
	{ "SG_GET_RESERVED_SIZE", &sb_int_out },
	{ "SG_SET_RESERVED_SIZE", &sb_int_in },
	{ "SG_SET_TIMEOUT", &sb_int_in },
	{ "SCSI_IOCTL_GET_BUS_NUMBER", &sb_int_out },
	{ "BLKROSET", &sb_int_in },
	{ "BLKBSZSET", &sb_int_in },
	{ "BLKRASET", &sb_ulong },
	{ "BLKFRASET", &sb_ulong },
	{ "LOOP_SET_BLOCK_SIZE", &sb_ulong },
	{ "LOOP_SET_DIRECT_IO", &sb_ulong },
	{ "LOOP_SET_FD", &sb_fd },
	{ "LOOP_CHANGE_FD", &sb_fd },
	{ "LOOP_CTL_ADD", &sb_int },
	{ "LOOP_CTL_REMOVE", &sb_int },

	/* Sockets and tunnels; ifreq.c has more */
	{ "FIOGETOWN", OUT(sb_pid_or_group) },
	{ "SIOCGPGRP", OUT(sb_pid_or_group) },
	{ "FIOSETOWN", IN(sb_pid_or_group) },
	{ "SIOCSPGRP", IN(sb_pid_or_group) },
	{ "SIOCATMARK", &sb_int_out },
	{ "SIOCOUTQNSD", &sb_int_out },
	{ "SIOCBR???BR", &sb_string },
	{ "SIOCGSKNS", NULL },
	{ "TUNGETDEVNETNS", NULL },
	{ "TUNSETPERSIST", &sb_ulong },
	{ "TUNSETLINK", &sb_ulong },
	{ "TUNSETOWNER", &sb_uid },
	{ "TUNSETGROUP", &sb_uid },
	{ "TUNSETSNDBUF", &sb_int_in },
	{ "TUNSETVNET*", &sb_int_in },
	{ "TUNSETCARRIER", &sb_int_in },
	{ "TUNSETIFINDEX", &sb_int_in },
	{ "TUNSET*EBPF", IN(sb_fd) },

	/* Namespaces */
	{ "NS_GET_USERNS", NULL },
	{ "NS_GET_PARENT", NULL },
	{ "NS_GET_NSTYPE", NULL },
	{ "NS_GET_OWNER_UID", OUT(sb_uid) },
	{ "NS_GET_*ID_IN_PIDNS", &sb_pid },
	{ "NS_GET_*ID_FROM_PIDNS", &sb_int },

	/* Input devices */
	{ "EVIOCGNAME", &sb_ioctl_name_out },
	{ "EVIOCGPHYS", &sb_ioctl_name_out },
	{ "EVIOCGUNIQ", &sb_ioctl_name_out },
	{ "UI_GET_SYSNAME", &sb_ioctl_name_out },
	{ "HIDIOCGRAWNAME", &sb_ioctl_name_out },
	{ "EVIOCGBIT", &sb_input_codes_by_number },
	{ "EVIOCGPROP", &sb_input_properties },
	{ "EVIOCGKEY", &sb_input_codes[EV_KEY] },
	{ "EVIOCGLED", &sb_input_codes[EV_LED] },
	{ "EVIOCGSND", &sb_input_codes[EV_SND] },
	{ "EVIOCGSW", &sb_input_codes[EV_SW] },
	{ "EVIOCGREP", OUT(two_uints) },
	{ "EVIOCSREP", IN(two_uints) },
	{ "UI_SET_EVBIT", &sb_input_event },
	{ "UI_SET_KEYBIT", &sb_input_key },
	{ "UI_SET_RELBIT", &sb_input_relative },
	{ "UI_SET_ABSBIT", &sb_input_absolute },
	{ "UI_SET_MSCBIT", &sb_input_misc },
	{ "UI_SET_SWBIT", &sb_input_switch },
	{ "UI_SET_LEDBIT", &sb_input_led },
	{ "UI_SET_SNDBIT", &sb_input_sound },
	{ "UI_SET_FFBIT", &sb_input_feedback },
	{ "UI_SET_PROPBIT", &sb_input_property },
	{ "UI_SET_PHYS", &sb_string },

	/* Other devices */
	{ "VIDIOC_STREAMO*", IN(sb_v4l2_buffer_type) },
	{ "RTC_VL_READ", OUT(sb_rtc_voltage) },
	{ "HCIDEV*", &sb_int },
	{ "KVM_CHECK_EXTENSION", &sb_kvm_capability },
	{ "KVM_CREATE_VCPU", &sb_ulong },
	{ "EVIOCGRAB", &sb_ulong },
	{ "RTC_IRQP_SET", &sb_ulong },
	{ "RTC_EPOCH_SET", &sb_ulong },
	{ "EVIOCRMFF", &sb_int },
	{ "SNDRV_PCM_IOCTL_PAUSE", &sb_int },
	{ "INOTIFY_IOC_SETNEXTWD", &sb_int },
	{ "EVIOCSCLOCKID", &sb_int_in },
	{ "SNDRV_PCM_IOCTL_LINK", &sb_fd },
	{ "VHOST_SET_LOG_FD", IN(sb_fd) },
	{ "MEDIA_IOC_REQUEST_ALLOC", OUT(sb_fd) },
	{ "SNDRV_CTL_IOCTL_PCM_NEXT_DEVICE", INOUT(sb_int) },
	{ "SNDRV_PCM_IOCTL_FORWARD", INOUT(sb_ulong) },
	{ "SNDRV_PCM_IOCTL_REWIND", INOUT(sb_ulong) },
	{ "UI_DEV_CREATE", NULL },
	{ "UI_DEV_DESTROY", NULL },
	{ "RTC_?IE_O*", NULL },
	{ "RNDZAPENTCNT", NULL },
	{ "RNDCLEARPOOL", NULL },
	{ "RNDRESEEDCRNG", NULL },
	{ "BINDER_SET_CONTEXT_MGR", &sb_hex },
	{ "BINDER_THREAD_EXIT", &sb_hex },
	{}
};

static const struct sb_type *as_declared(const struct sb_ioctl *command, u32 number)
{
	if (!(command->flags & (SB_IOCTL_SIGNED | SB_IOCTL_UNSIGNED)) || !number)
		return &sb_hex;
	return integers[!!(command->flags & SB_IOCTL_SIGNED)][_IOC_SIZE(number) == sizeof(u64)]
		       [_IOC_DIR(number)];
}

static void assign(const struct sb_ioctl_argument *argument)
{
	struct sb_ioctl *command;

	for (; argument->commands; argument++) {
		sb_for_each_ioctl(command, argument->commands) {
			command->arg[0] = argument->type;
			command->arg[1] = argument->type;
		}
	}
}

/* Each step overrides those before it. */
void sb_ioctl_assign_arguments(void)
{
	struct sb_ioctl *command;
	unsigned int i;

	sb_for_each_ioctl(command, "*") {
		command->arg[0] = command->layout[0] ? &sb_ioctl_struct : &sb_hex;
		command->arg[1] = command->arg[0];
	}
	for (i = 0; i < ARRAY_SIZE(truthful); i++) {
		sb_for_each_ioctl(command, truthful[i]) {
			if (command->layout[0])
				continue;
			command->arg[0] = as_declared(command, command->number[0]);
			command->arg[1] = as_declared(command, command->number[1]);
		}
	}
	assign(arguments);
	assign(sb_ifreq_arguments);
}

/* SPDX-License-Identifier: GPL-2.0 */
/* What the UAPI headers expect from "make headers_install", from libc and from Xen. */
#define __EXPORTED_HEADERS__
#define __user
#define __force
#define __iomem
#define __attribute_const__
#define __packed	__attribute((packed))

#include <linux/ioctl.h>
#include <linux/limits.h>
#include <linux/time.h>
#include <linux/types.h>

#define int8_t		__s8
#define int16_t		__s16
#define int32_t		__s32
#define int64_t		__s64
#define uint8_t		__u8
#define uint16_t	__u16
#define uint32_t	__u32
#define uint64_t	__u64
#define size_t		__kernel_size_t
#define pid_t		__kernel_pid_t
#define time_t		__kernel_long_t
#define domid_t		__u16
#define xen_pfn_t	__kernel_ulong_t
#define bool		__u8

struct sockaddr {
	unsigned short sa_family;
	char sa_data[14];
};

/* For Bluetooth's header. */
#define bdaddr_t	struct { __u8 b[6]; }

/* Types that headers use and leave to the program to include. */
#include <asm/termbits.h>
#include <linux/atm.h>
#include <linux/blktrace_api.h>
#include <linux/fiemap.h>
#include <linux/serial.h>

/* Above its 32 bits, a command says whether its type is a signed or an unsigned integer. */
#define SB_IS(t, other)	__builtin_types_compatible_p(typeof(t), other)
#define SB_SIGNED(t)	(SB_IS(t, __s32) || SB_IS(t, __s64) || SB_IS(t, long))
#define SB_UNSIGNED(t)	(SB_IS(t, __u32) || SB_IS(t, __u64) || SB_IS(t, unsigned long))

#undef _IOC_TYPECHECK
#define _IOC_TYPECHECK(t) \
	(sizeof(t) | (SB_SIGNED(t) + 2ULL * SB_UNSIGNED(t)) << (32 - _IOC_SIZESHIFT))

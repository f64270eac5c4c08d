// SPDX-License-Identifier: GPL-2.0
#include <linux/uio.h>

#include "iovec.h"
#include "scalar.h"

static const struct sb_member members[] = {
	SB_MEMBER2(struct iovec, struct compat_iovec, iov_base, sb_address),
	SB_MEMBER2(struct iovec, struct compat_iovec, iov_len, sb_ulong),
	{}
};

const struct sb_type sb_iovec = { SB_STRUCT2(struct iovec, struct compat_iovec, members) };

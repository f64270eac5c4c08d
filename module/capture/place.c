// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>
#include <linux/siphash.h>

#include "place.h"

static siphash_key_t key;

void sb_places_init(void)
{
	get_random_bytes(&key, sizeof(key));
}

/* This follows neither pointer, so the caller needs no reference. */
u64 sb_place_of(const struct path *path)
{
	return siphash_2u64((uintptr_t)path->mnt, (uintptr_t)path->dentry, &key);
}

// SPDX-License-Identifier: GPL-2.0
/* Numbers with a unit, such as 1.5s or 64M, spelt as the command takes them. */
#include <linux/ctype.h>
#include <linux/math64.h>
#include <linux/overflow.h>

#include "settings.h"

#define NAMES(...)	((const char *const []){ __VA_ARGS__, NULL })

static const struct sb_unit sizes[] = {
	{ NAMES("B", "b"), 1 },
	{ NAMES("K", "k", "KB", "kB", "kb", "KiB"), SZ_1K },
	{ NAMES("M", "m", "MB", "mb", "MiB"), SZ_1M },
	{ NAMES("G", "g", "GB", "gb", "GiB"), SZ_1G },
	{}
};

static const struct sb_unit durations[] = {
	{ NAMES("ns"), 1 },
	{ NAMES("us", "\xc2\xb5s"), NSEC_PER_USEC },
	{ NAMES("ms"), NSEC_PER_MSEC },
	{ NAMES("s", "sec"), NSEC_PER_SEC },
	{ NAMES("m", "min"), 60ULL * NSEC_PER_SEC },
	{ NAMES("h"), 3600ULL * NSEC_PER_SEC },
	{}
};

const struct sb_quantity sb_in_bytes = { sizes, 1, "200 or 4K" };
const struct sb_quantity sb_in_kib = { sizes, SZ_1K, "512K or 64M" };
const struct sb_quantity sb_in_us = { durations, NSEC_PER_USEC, "500us, 10ms or 2s" };

/* Reads the decimal number at *@text as *@digits / *@scale, and steps over it. */
static bool parse_decimal(const char **text, u64 *digits, u64 *scale)
{
	bool has_point = false, has_digit = false;

	*digits = 0;
	*scale = 1;
	for (; isdigit(**text) || (**text == '.' && !has_point); ++*text) {
		if (**text == '.') {
			has_point = true;
			continue;
		}
		if (*digits > U32_MAX * 1000ULL || *scale > NSEC_PER_SEC)
			return false;
		has_digit = true;
		*digits = *digits * 10 + (**text - '0');
		*scale *= has_point ? 10 : 1;
	}
	return has_digit;
}

/**
 * sb_parse_quantity() - read a number that has a unit
 * @quantity: the units that it may have, and the one to convert it to
 * @text: the number, perhaps with a fraction, and then its unit
 * @value: gets the result, which is rounded up
 *
 * Return: whether @text was such a number, and not too large for @value.
 */
bool sb_parse_quantity(const struct sb_quantity *quantity, const char *text, unsigned int *value)
{
	const struct sb_unit *unit = quantity->units;
	u64 digits, scale, amount, rest;

	if (!parse_decimal(&text, &digits, &scale))
		return false;
	while (unit->names && match_string(unit->names, -1, skip_spaces(text)) < 0)
		unit++;
	if (!unit->names || check_mul_overflow(digits, unit->size, &amount))
		return false;
	amount = div64_u64_rem(amount, scale * quantity->base, &rest);
	amount += !!rest;
	*value = amount;
	return amount <= UINT_MAX;
}

// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "text.h"

void sb_put_long(struct sb_out *out, const void *bytes, size_t len)
{
	char *pos = sb_out_short(out);

	len = min_t(size_t, len, out->end - pos);
	out->pos = pos + len;
	/* Most are names, for which a call of memcpy() costs more than two moves that overlap. */
	if (len >= 4 && len <= 8) {
		memcpy(pos, bytes, 4);
		memcpy(pos + len - 4, bytes + len - 4, 4);
	} else if (len >= 2 && len < 4) {
		memcpy(pos, bytes, 2);
		memcpy(pos + len - 2, bytes + len - 2, 2);
	} else {
		memcpy(pos, bytes, len);
	}
}

static unsigned int decimal_digits(u64 value)
{
	unsigned int digits = 1;

	for (; value >= 10000; value /= 10000)
		digits += 4;
	return digits + (value >= 10) + (value >= 100) + (value >= 1000);
}

static char *write_decimal(char *pos, u64 value, unsigned int digits)
{
	char *end = pos + digits;

	while (digits--) {
		pos[digits] = '0' + value % 10;
		value /= 10;
	}
	return end;
}

void sb_put_unsigned(struct sb_out *out, u64 value)
{
	if (value < 10)
		sb_putc(out, '0' + value);
	else
		out->pos = write_decimal(sb_out_short(out), value, decimal_digits(value));
}

void sb_put_signed(struct sb_out *out, s64 value)
{
	if (value < 0)
		sb_putc(out, '-');
	sb_put_unsigned(out, value < 0 ? -(u64)value : value);
}

/* Exactly @digits of them, 16 at most, with no 0x. */
void sb_put_hex_digits(struct sb_out *out, u64 value, unsigned int digits)
{
	char *pos = sb_out_short(out);

	out->pos = pos + digits;
	for (; digits--; value >>= 4)
		pos[digits] = "0123456789abcdef"[value & 0xf];
}

void sb_put_hex(struct sb_out *out, u64 value)
{
	sb_puts(out, "0x");
	sb_put_hex_digits(out, value, __fls(value | 1) / 4 + 1);
}

void sb_put_address(struct sb_out *out, u64 value)
{
	if (value)
		sb_put_hex(out, value);
	else
		sb_puts(out, "NULL");
}

/* Milliseconds with three decimals, padded on the left to @width, 20 at most. */
void sb_put_ms(struct sb_out *out, u64 ns, unsigned int width)
{
	u64 us = ns / NSEC_PER_USEC, ms = us / USEC_PER_MSEC;
	unsigned int digits = decimal_digits(ms), fraction = us - ms * USEC_PER_MSEC;
	char *pos = sb_out_short(out);

	memset(pos, ' ', 16);
	if (width > digits + 4)
		pos += width - digits - 4;
	pos = write_decimal(pos, ms, digits);
	pos[0] = '.';
	pos[1] = '0' + fraction / 100;
	pos[2] = '0' + fraction / 10 % 10;
	pos[3] = '0' + fraction % 10;
	out->pos = pos + 4;
}

/* For what is rare, or what only the kernel's %p formats know how to write. */
void sb_printf(struct sb_out *out, const char *format, ...)
{
	char *pos = sb_out_short(out);
	va_list args;

	va_start(args, format);
	out->pos = pos + vscnprintf(pos, out->end - pos + 1, format, args);
	va_end(args);
}

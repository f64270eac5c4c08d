// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "text.h"

#define EIGHT_DIGITS		100000000
#define EACH_BYTE(byte)		((byte) * 0x0101010101010101ULL)

#define HEX_ROW(high)	high "0" high "1" high "2" high "3" high "4" high "5" high "6" high "7" \
			high "8" high "9" high "a" high "b" high "c" high "d" high "e" high "f"

static const char hex_pairs[] =
	HEX_ROW("0") HEX_ROW("1") HEX_ROW("2") HEX_ROW("3") HEX_ROW("4") HEX_ROW("5") HEX_ROW("6")
	HEX_ROW("7") HEX_ROW("8") HEX_ROW("9") HEX_ROW("a") HEX_ROW("b") HEX_ROW("c") HEX_ROW("d")
	HEX_ROW("e") HEX_ROW("f");

void sb_put_long(struct sb_out *out, const void *bytes, size_t len)
{
	char *pos = sb_out_short(out);

	if (unlikely(len > SB_SHORT_MAX))
		len = min_t(size_t, len, out->end - pos);
	out->pos = pos + len;
	sb_copy_short(pos, bytes, len);
}

/*
 * The digits of a value below EIGHT_DIGITS, one in each byte, the first in the lowest. Each
 * step halves all groups of digits at once; the products stand for divisions by 100 and by 10.
 */
static __always_inline u64 spread_digits(u32 value)
{
	u64 groups = value / 10000 | (u64)(value % 10000) << 32, high;

	high = groups * 10486 >> 20 & 0x0000007f0000007f;
	groups = high | (groups - high * 100) << 16;
	high = groups * 103 >> 10 & 0x000f000f000f000f;
	return high | (groups - high * 10) << 8;
}

/* Up to @most. */
static __always_inline unsigned int leading_zeros(u64 digits, unsigned int most)
{
	return __ffs64(digits | 1ULL << most * BITS_PER_BYTE) / BITS_PER_BYTE;
}

/* The characters in @chars but for the first @skipped. */
static __always_inline void put_eight(struct sb_out *out, u64 chars, unsigned int skipped)
{
	__le64 rest = cpu_to_le64(chars >> skipped * BITS_PER_BYTE);
	char *pos = sb_out_short(out);

	memcpy(pos, &rest, sizeof(rest));
	out->pos = pos + sizeof(rest) - skipped;
}

static noinline void put_large(struct sb_out *out, u64 value)
{
	sb_put_unsigned(out, value / EIGHT_DIGITS);
	put_eight(out, spread_digits(value % EIGHT_DIGITS) | EACH_BYTE('0'), 0);
}

void sb_put_unsigned(struct sb_out *out, u64 value)
{
	u64 digits;

	if (value < 10) {
		sb_putc(out, '0' + value);
	} else if (value < EIGHT_DIGITS) {
		digits = spread_digits(value);
		put_eight(out, digits | EACH_BYTE('0'), leading_zeros(digits, 7));
	} else {
		put_large(out, value);
	}
}

void sb_put_signed(struct sb_out *out, s64 value)
{
	if (unlikely(value < 0)) {
		sb_putc(out, '-');
		value = -(u64)value;
	}
	sb_put_unsigned(out, value);
}

static __always_inline char *write_hex(char *pos, u64 value, size_t digits)
{
	char *end = pos + digits, *at;

	for (at = end - 2; at >= pos; at -= 2, value >>= 8)
		memcpy(at, hex_pairs + 2 * (value & 0xff), 2);
	if (digits % 2)
		*pos = hex_pairs[2 * (value & 0xf) + 1];
	return end;
}

/* Exactly @digits of them, 16 at most, with no 0x. */
void sb_put_hex_digits(struct sb_out *out, u64 value, unsigned int digits)
{
	out->pos = write_hex(sb_out_short(out), value, digits);
}

void sb_put_hex(struct sb_out *out, u64 value)
{
	char *pos = sb_out_short(out);

	memcpy(pos, "0x", 2);
	out->pos = write_hex(pos + 2, value, __fls(value | 1) / 4 + 1);
}

void sb_put_address(struct sb_out *out, u64 value)
{
	if (value)
		sb_put_hex(out, value);
	else
		sb_puts(out, "NULL");
}

static noinline void put_long_time(struct sb_out *out, u64 us)
{
	put_large(out, us / USEC_PER_MSEC);
	sb_put_thousandths(out, us % USEC_PER_MSEC);
}

/* Milliseconds with three decimals, padded on the left to @width, 12 at most. */
void sb_put_ms(struct sb_out *out, u64 ns, unsigned int width)
{
	u64 us = ns / NSEC_PER_USEC, ms = us / USEC_PER_MSEC, digits;
	unsigned int zeros;

	if (unlikely(ms >= EIGHT_DIGITS)) {
		put_long_time(out, us);
		return;
	}
	digits = spread_digits(ms);
	zeros = leading_zeros(digits, 7);
	digits |= EACH_BYTE(' ') | EACH_BYTE('0') << zeros * BITS_PER_BYTE;
	put_eight(out, digits, min(zeros, 12 - width));
	sb_put_thousandths(out, us - ms * USEC_PER_MSEC);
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

// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles .eh_frame into a sorted table of unwind rules. It supports the few kinds of rule that
 * compilers commonly use. Anything else, including most expressions, becomes "unknown".
 */
#include "image.h"

/* Every FDE runs its CIE again, so a large one would make the work quadratic. */
#define MAX_CIE_SIZE	128
#define MAX_REMEMBERED	4

enum encoding {
	PE_WORD, PE_ULEB, PE_U16, PE_U32, PE_U64,
	PE_SLEB = 9, PE_S16, PE_S32, PE_S64,
	PE_FORMAT = 0x0f,
	PE_PC_RELATIVE = 0x10,
	PE_INDIRECT = 0x80,
};

enum opcode {
	CFA_NOP, CFA_SET_LOC, CFA_ADVANCE1, CFA_ADVANCE2, CFA_ADVANCE4,
	CFA_OFFSET_EXTENDED, CFA_RESTORE_EXTENDED, CFA_UNDEFINED, CFA_SAME_VALUE, CFA_REGISTER,
	CFA_REMEMBER_STATE, CFA_RESTORE_STATE, CFA_DEF, CFA_DEF_REGISTER, CFA_DEF_OFFSET,
	CFA_DEF_EXPRESSION, CFA_EXPRESSION, CFA_OFFSET_EXTENDED_SF, CFA_DEF_SF, CFA_DEF_OFFSET_SF,
	CFA_VAL_OFFSET, CFA_VAL_OFFSET_SF, CFA_VAL_EXPRESSION,
	CFA_NEGATE_RA_STATE = 0x2d, CFA_ARGS_SIZE,
	/* These three carry an operand in their low bits. */
	CFA_ADVANCE = 0x40, CFA_OFFSET = 0x80, CFA_RESTORE = 0xc0,
	CFA_OPERAND = 0x3f,
};

enum operation { OP_LOAD = 0x06, OP_REGISTER_PLUS = 0x70 };

/* A read past @end gives zeros and sets @failed. */
struct cursor {
	const u8 *at;
	const u8 *end;
	bool failed;
};

/* Arithmetic is unsigned, since a file may overflow any of it. */
struct saved {
	enum sb_saved where;
	u64 offset;
};

struct state {
	enum sb_base base;
	bool is_signal;
	u64 frame_offset;
	struct saved ra;
	struct saved fp;
};

/* An FDE, together with the values from its CIE. */
struct function {
	u64 start;
	u64 end;
	u64 code_factor;
	u64 data_factor;
	u64 ra_register;
	struct cursor initial;
	struct cursor program;
	u8 encoding;
	bool has_data;
	bool is_signal;
};

struct parser {
	struct sb_image *image;
	const u8 *section;
	size_t size;
	u64 address;
	u64 sp_register;
	u64 fp_register;
	struct sb_rule last;
	u32 count;		/* the number of rules so far; the first pass only counts them */
};

struct entry {
	u32 start;
	u32 offset;
};

static struct cursor take_block(struct cursor *c, u64 size)
{
	struct cursor block = { c->at, c->at, true };

	if (c->failed || size > (size_t)(c->end - c->at)) {
		c->failed = true;
		return block;
	}
	c->at += size;
	return (struct cursor){ block.at, c->at };
}

static u64 take(struct cursor *c, size_t size)
{
	struct cursor bytes = take_block(c, size);
	u64 value = 0;

	while (bytes.end > bytes.at)
		value = value << 8 | *--bytes.end;
	return value;
}

static u64 take_leb(struct cursor *c, bool is_signed)
{
	unsigned int shift;
	u64 value = 0;

	for (shift = 0; shift < 64; shift += 7) {
		u64 byte = take(c, 1);

		value |= (byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
	}
	c->failed = true;
	return 0;
}

static u64 take_pointer(const struct parser *parser, struct cursor *c, u8 encoding)
{
	u64 base = encoding & PE_PC_RELATIVE ? parser->address + (c->at - parser->section) : 0;

	switch (encoding & ~PE_PC_RELATIVE) {
	case PE_WORD:
		return base + take(c, parser->image->word_size);
	case PE_ULEB:
	case PE_SLEB:
		return base + take_leb(c, (encoding & PE_FORMAT) == PE_SLEB);
	case PE_U16:
		return base + take(c, 2);
	case PE_S16:
		return base + (s16)take(c, 2);
	case PE_U32:
		return base + take(c, 4);
	case PE_S32:
		return base + (s32)take(c, 4);
	case PE_U64:
	case PE_S64:
		return base + take(c, 8);
	}
	c->failed = true;
	return 0;
}

/* Returns a cursor over the CIE or FDE at @offset, starting after its length field. */
static struct cursor open_record(const struct parser *parser, size_t offset)
{
	struct cursor c = { parser->section + offset, parser->section + parser->size };

	return take_block(&c, take(&c, 4));
}

static bool read_augmentation(const struct parser *parser, struct cursor letters,
			      struct cursor data, struct function *function)
{
	while (letters.at < letters.end) {
		switch (take(&letters, 1)) {
		case 'R':
			function->encoding = take(&data, 1);
			break;
		case 'P':
			take_pointer(parser, &data, take(&data, 1) & ~PE_INDIRECT);
			break;
		case 'L':
			take(&data, 1);
			break;
		case 'S':
			function->is_signal = true;
			break;
		case 'B':
		case 'G':
			break;
		default:
			return false;
		}
	}
	return !data.failed;
}

static bool read_cie(const struct parser *parser, size_t offset, struct function *function)
{
	struct cursor c = open_record(parser, offset), letters;
	u8 version;

	if (c.end - c.at > MAX_CIE_SIZE || take(&c, 4))
		return false;
	version = take(&c, 1);
	letters = take_block(&c, strnlen((const char *)c.at, c.end - c.at));
	take(&c, 1);
	function->code_factor = take_leb(&c, false);
	function->data_factor = take_leb(&c, true);
	function->ra_register = version == 1 ? take(&c, 1) : take_leb(&c, false);
	function->encoding = PE_WORD;
	function->is_signal = false;
	function->has_data = letters.at < letters.end;
	if (function->has_data &&
	    (take(&letters, 1) != 'z' ||
	     !read_augmentation(parser, letters, take_block(&c, take_leb(&c, false)), function)))
		return false;
	function->initial = c;
	return !c.failed && (version == 1 || version == 3);
}

/*
 * Parses the FDE at @offset, with addresses relative to code_base. Returns false for a CIE, and
 * for an FDE that we cannot use.
 */
static bool read_fde(const struct parser *parser, size_t offset, struct function *function)
{
	struct cursor c = open_record(parser, offset);
	u64 back = take(&c, 4);

	if (!back || back > offset + 4 || !read_cie(parser, offset + 4 - back, function))
		return false;
	function->start = take_pointer(parser, &c, function->encoding) - parser->image->code_base;
	function->end = function->start + take_pointer(parser, &c, function->encoding & PE_FORMAT);
	if (function->has_data)
		take_block(&c, take_leb(&c, false));
	function->program = c;
	return !c.failed && function->start < function->end && function->end == (u32)function->end;
}

static bool fits(u64 value, unsigned int bits)
{
	return value + (1ULL << (bits - 1)) < 1ULL << bits;
}

static void emit(struct parser *parser, u32 address, const struct state *state)
{
	struct sb_rule rule = {};

	if (state && state->base && state->ra.where && fits(state->frame_offset, 25) &&
	    fits(state->ra.offset, 16) && fits(state->fp.offset, 16))
		rule = (struct sb_rule){
			.base = state->base, .frame_offset = state->frame_offset,
			.is_signal = state->is_signal,
			.ra = state->ra.where, .ra_offset = state->ra.offset,
			.fp = state->fp.where, .fp_offset = state->fp.offset,
		};
	rule.address = parser->last.address;
	if (parser->count && !memcmp(&rule, &parser->last, sizeof(rule)))
		return;
	if (!parser->count || address != rule.address)
		parser->count++;
	rule.address = address;
	parser->last = rule;
	if (parser->image->rules)
		parser->image->rules[parser->count - 1] = rule;
}

struct machine {
	struct parser *parser;
	const struct function *function;
	u64 location;
	struct state now;
	struct state initial;
	struct state remembered[MAX_REMEMBERED];
	unsigned int depth;
};

static void save(struct machine *m, u64 reg, enum sb_saved where, u64 factored)
{
	struct saved saved = { where, factored * m->function->data_factor };

	if (reg == m->function->ra_register)
		m->now.ra = saved;
	else if (reg == m->parser->fp_register)
		m->now.fp = saved;
	else if (reg == m->parser->sp_register)
		m->now.base = SB_BASE_UNKNOWN;
}

static void restore(struct machine *m, u64 reg)
{
	if (reg == m->function->ra_register)
		m->now.ra = m->initial.ra;
	else if (reg == m->parser->fp_register)
		m->now.fp = m->initial.fp;
}

static void set_base(struct machine *m, u64 reg)
{
	m->now.base = reg == m->parser->sp_register ? SB_BASE_SP :
		      reg == m->parser->fp_register ? SB_BASE_FP : SB_BASE_UNKNOWN;
}

/*
 * Recognises two expressions. gcc emits one for a realigned stack, as in every main() of 32-bit
 * x86. The other is for the code to which a signal handler returns.
 */
static void set_base_expression(struct machine *m, struct cursor c)
{
	u64 reg = take(&c, 1) - OP_REGISTER_PLUS;

	m->now.frame_offset = take_leb(&c, true);
	m->now.base = SB_BASE_UNKNOWN;
	if (take(&c, 1) != OP_LOAD || c.at != c.end || c.failed)
		return;
	m->now.is_signal = m->function->is_signal && reg == m->parser->sp_register;
	if (m->now.is_signal)
		m->now.base = SB_BASE_SP;
	else if (reg == m->parser->fp_register)
		m->now.base = SB_BASE_WORD_AT_FP;
}

/* In a signal's frame, each register is saved at an offset from the stack pointer. */
static void save_for_signal(struct machine *m, u64 reg, struct cursor c)
{
	bool from_sp = take(&c, 1) == OP_REGISTER_PLUS + m->parser->sp_register;
	struct saved saved = { SB_SAVED_ON_STACK, take_leb(&c, true) };

	if (!from_sp || c.at != c.end || c.failed)
		saved.where = SB_SAVED_UNKNOWN;
	if (reg == m->function->ra_register)
		m->now.ra = saved;
	else if (reg == m->parser->fp_register)
		m->now.fp = saved;
}

static bool advance(struct machine *m, u64 factored)
{
	u64 distance = factored * m->function->code_factor;

	/* A signal's frame that is described in any other way holds no return address. */
	emit(m->parser, m->location, m->function->is_signal == m->now.is_signal ? &m->now : NULL);
	m->location += min_t(u64, distance, m->function->end - m->location);
	return true;
}

/* Runs an instruction whose first operand is a register. Returns false if it is not known. */
static bool step_register(struct machine *m, u8 opcode, struct cursor *c)
{
	u64 reg = take_leb(c, false);

	switch (opcode) {
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_EXTENDED_SF:
		save(m, reg, SB_SAVED_ON_STACK, take_leb(c, opcode == CFA_OFFSET_EXTENDED_SF));
		return true;
	case CFA_RESTORE_EXTENDED:
		restore(m, reg);
		return true;
	case CFA_SAME_VALUE:
		save(m, reg, SB_SAVED_IN_PLACE, 0);
		return true;
	case CFA_DEF:
		m->now.frame_offset = take_leb(c, false);
		set_base(m, reg);
		return true;
	case CFA_DEF_SF:
		m->now.frame_offset = take_leb(c, true) * m->function->data_factor;
		fallthrough;
	case CFA_DEF_REGISTER:
		set_base(m, reg);
		return true;
	case CFA_REGISTER:
	case CFA_VAL_OFFSET:
	case CFA_VAL_OFFSET_SF:
		take_leb(c, false);
		break;
	case CFA_EXPRESSION:
		if (m->now.is_signal) {
			save_for_signal(m, reg, take_block(c, take_leb(c, false)));
			return true;
		}
		fallthrough;
	case CFA_VAL_EXPRESSION:
		take_block(c, take_leb(c, false));
		break;
	case CFA_UNDEFINED:
		save(m, reg, reg == m->function->ra_register ? SB_SAVED_NOWHERE : SB_SAVED_UNKNOWN,
		     0);
		return true;
	default:
		return false;
	}
	save(m, reg, SB_SAVED_UNKNOWN, 0);
	return true;
}

static bool step(struct machine *m, struct cursor *c)
{
	u8 opcode = take(c, 1), operand = opcode & CFA_OPERAND;

	switch (opcode > CFA_OPERAND ? opcode - operand : opcode) {
	case CFA_ADVANCE:
		return advance(m, operand);
	case CFA_ADVANCE1:
	case CFA_ADVANCE2:
	case CFA_ADVANCE4:
		return advance(m, take(c, 1 << (opcode - CFA_ADVANCE1)));
	case CFA_OFFSET:
		save(m, operand, SB_SAVED_ON_STACK, take_leb(c, false));
		return true;
	case CFA_RESTORE:
		restore(m, operand);
		return true;
	case CFA_REMEMBER_STATE:
		if (m->depth == MAX_REMEMBERED)
			return false;
		m->remembered[m->depth++] = m->now;
		return true;
	case CFA_RESTORE_STATE:
		if (!m->depth)
			return false;
		m->now = m->remembered[--m->depth];
		return true;
	case CFA_DEF_OFFSET:
		m->now.frame_offset = take_leb(c, false);
		return true;
	case CFA_DEF_OFFSET_SF:
		m->now.frame_offset = take_leb(c, true) * m->function->data_factor;
		return true;
	case CFA_DEF_EXPRESSION:
		set_base_expression(m, take_block(c, take_leb(c, false)));
		return true;
	case CFA_ARGS_SIZE:
		take_leb(c, false);
		return true;
	case CFA_NOP:
	case CFA_NEGATE_RA_STATE:
		return true;
	}
	return step_register(m, opcode, c);
}

static bool run(struct machine *m, struct cursor c)
{
	while (c.at < c.end && m->location < m->function->end) {
		if (!step(m, &c) || c.failed)
			return false;
		if (!((unsigned long)c.at % 4096))
			cond_resched();
	}
	return true;
}

static void emit_function(struct parser *parser, const struct function *function)
{
	struct machine m = {
		.parser = parser, .function = function, .location = function->start,
		.now = { .ra = { SB_SAVED_IN_PLACE }, .fp = { SB_SAVED_IN_PLACE } },
	};

	if (run(&m, function->initial)) {
		m.initial = m.now;
		if (run(&m, function->program))
			advance(&m, ~0U);
	}
	emit(parser, m.location, NULL);
}

static u32 emit_all(struct parser *parser, const struct entry *entries, u32 count)
{
	struct function function;
	u64 covered = 0;
	u32 i;

	parser->count = 0;
	for (i = 0; i < count; i++) {
		if (read_fde(parser, entries[i].offset, &function) && function.start >= covered) {
			emit_function(parser, &function);
			covered = function.end;
		}
		cond_resched();
	}
	return parser->count;
}

/* Returns the number of usable FDEs. Unless @entries is NULL, it also lists them there. */
static u32 list_functions(const struct parser *parser, struct entry *entries)
{
	struct function function;
	size_t offset = 0;
	u32 count = 0;

	for (;;) {
		struct cursor record = open_record(parser, offset);

		if (record.at == record.end)
			return count;
		if (read_fde(parser, offset, &function)) {
			if (entries)
				entries[count] = (struct entry){ function.start, offset };
			count++;
		}
		offset = record.end - parser->section;
		cond_resched();
	}
}

static int by_start(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	cond_resched();
	return (left->start > right->start) - (left->start < right->start);
}

static bool know_registers(struct parser *parser)
{
	/* Each machine's DWARF numbers for its stack and frame pointers. */
	static const u16 machines[][3] = {
		{ EM_X86_64, 7, 6 }, { EM_386, 4, 5 }, { EM_AARCH64, 31, 29 },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(machines); i++) {
		parser->sp_register = machines[i][1];
		parser->fp_register = machines[i][2];
		if (machines[i][0] == parser->image->machine)
			return true;
	}
	return false;
}

/*
 * Builds the rules of @image. @eh_frame is a private copy of the section, which must be smaller
 * than 4 GiB, and @address is where the section is loaded.
 */
int sb_cfi_parse(struct sb_image *image, const u8 *eh_frame, size_t size, u64 address,
		 size_t budget)
{
	struct parser parser = { image, eh_frame, size, address };
	struct entry *entries;
	size_t bytes;
	int err = 0;
	u32 count;

	if (!know_registers(&parser))
		return -ENOEXEC;
	count = list_functions(&parser, NULL);
	entries = sb_alloc(count * sizeof(*entries));
	if (!entries)
		return -ENOMEM;
	list_functions(&parser, entries);
	sort(entries, count, sizeof(*entries), by_start, NULL);

	bytes = emit_all(&parser, entries, count) * sizeof(*image->rules);
	image->lacks_rules = bytes > budget;
	if (bytes <= budget) {
		image->rules = sb_alloc(bytes);
		err = image->rules ? 0 : -ENOMEM;
	}
	if (image->rules) {
		image->nr_rules = emit_all(&parser, entries, count);
		image->bytes += bytes;
	}
	sb_free(entries);
	return err;
}

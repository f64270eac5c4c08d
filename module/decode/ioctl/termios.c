// SPDX-License-Identifier: GPL-2.0
/* A terminal's settings, which are laid out alike for 32-bit and 64-bit callers. */
#include <linux/termios.h>

#include "ioctl.h"

static const struct sb_name input_modes[] = {
	SB_NAME(IGNBRK), SB_NAME(BRKINT), SB_NAME(IGNPAR), SB_NAME(PARMRK), SB_NAME(INPCK),
	SB_NAME(ISTRIP), SB_NAME(INLCR), SB_NAME(IGNCR), SB_NAME(ICRNL), SB_NAME(IUCLC),
	SB_NAME(IXON), SB_NAME(IXANY), SB_NAME(IXOFF), SB_NAME(IMAXBEL), SB_NAME(IUTF8),
	{}
};

static const struct sb_name output_modes[] = {
	SB_NAME(OPOST), SB_NAME(OLCUC), SB_NAME(ONLCR), SB_NAME(OCRNL), SB_NAME(ONOCR),
	SB_NAME(ONLRET), SB_NAME(OFILL), SB_NAME(OFDEL), SB_NAME(NL1), SB_NAME(BS1),
	SB_NAME(VT1), SB_NAME(FF1),
	SB_NAME_IN(CRDLY, CR1), SB_NAME_IN(CRDLY, CR2), SB_NAME_IN(CRDLY, CR3),
	SB_NAME_IN(TABDLY, TAB1), SB_NAME_IN(TABDLY, TAB2), SB_NAME_IN(TABDLY, TAB3),
	{}
};

static const struct sb_name control_modes[] = {
	SB_NAME_IN(CBAUD, BOTHER), SB_NAME_IN(CBAUD, B0), SB_NAME_IN(CBAUD, B50),
	SB_NAME_IN(CBAUD, B75), SB_NAME_IN(CBAUD, B110), SB_NAME_IN(CBAUD, B134),
	SB_NAME_IN(CBAUD, B150), SB_NAME_IN(CBAUD, B200), SB_NAME_IN(CBAUD, B300),
	SB_NAME_IN(CBAUD, B600), SB_NAME_IN(CBAUD, B1200), SB_NAME_IN(CBAUD, B1800),
	SB_NAME_IN(CBAUD, B2400), SB_NAME_IN(CBAUD, B4800), SB_NAME_IN(CBAUD, B9600),
	SB_NAME_IN(CBAUD, B19200), SB_NAME_IN(CBAUD, B38400), SB_NAME_IN(CBAUD, B57600),
	SB_NAME_IN(CBAUD, B115200), SB_NAME_IN(CBAUD, B230400), SB_NAME_IN(CBAUD, B460800),
	SB_NAME_IN(CBAUD, B500000), SB_NAME_IN(CBAUD, B576000), SB_NAME_IN(CBAUD, B921600),
	SB_NAME_IN(CBAUD, B1000000), SB_NAME_IN(CBAUD, B1152000), SB_NAME_IN(CBAUD, B1500000),
	SB_NAME_IN(CBAUD, B2000000), SB_NAME_IN(CBAUD, B2500000), SB_NAME_IN(CBAUD, B3000000),
	SB_NAME_IN(CBAUD, B3500000), SB_NAME_IN(CBAUD, B4000000),
	SB_NAME_IN(CSIZE, CS5), SB_NAME_IN(CSIZE, CS6), SB_NAME_IN(CSIZE, CS7),
	SB_NAME_IN(CSIZE, CS8),
	SB_NAME(CSTOPB), SB_NAME(CREAD), SB_NAME(PARENB), SB_NAME(PARODD), SB_NAME(HUPCL),
	SB_NAME(CLOCAL), SB_NAME(ADDRB), SB_NAME(CMSPAR), SB_NAME(CRTSCTS),
	{}
};

static const struct sb_name local_modes[] = {
	SB_NAME(ISIG), SB_NAME(ICANON), SB_NAME(XCASE), SB_NAME(ECHO), SB_NAME(ECHOE),
	SB_NAME(ECHOK), SB_NAME(ECHONL), SB_NAME(NOFLSH), SB_NAME(TOSTOP), SB_NAME(ECHOCTL),
	SB_NAME(ECHOPRT), SB_NAME(ECHOKE), SB_NAME(FLUSHO), SB_NAME(PENDIN), SB_NAME(IEXTEN),
	SB_NAME(EXTPROC),
	{}
};

static const struct sb_name flow_actions[] = {
	SB_NAME(TCOOFF), SB_NAME(TCOON), SB_NAME(TCIOFF), SB_NAME(TCION),
	{}
};

static const struct sb_name queues[] = {
	SB_NAME(TCIFLUSH), SB_NAME(TCOFLUSH), SB_NAME(TCIOFLUSH),
	{}
};

static const struct sb_name modem_lines[] = {
	SB_NAME(TIOCM_LE), SB_NAME(TIOCM_DTR), SB_NAME(TIOCM_RTS), SB_NAME(TIOCM_ST),
	SB_NAME(TIOCM_SR), SB_NAME(TIOCM_CTS), SB_NAME(TIOCM_CAR), SB_NAME(TIOCM_RNG),
	SB_NAME(TIOCM_DSR), SB_NAME(TIOCM_OUT1), SB_NAME(TIOCM_OUT2), SB_NAME(TIOCM_LOOP),
	{}
};

/* struct termios is this without the speeds. */
static const struct sb_member termios_members[] = {
	SB_MEMBER(struct termios2, c_iflag, SB_TYPE(SB_FLAGS(input_modes, tcflag_t)),
		  .brief = SB_MINOR),
	SB_MEMBER(struct termios2, c_oflag, SB_TYPE(SB_FLAGS(output_modes, tcflag_t)),
		  .brief = SB_MINOR),
	SB_MEMBER(struct termios2, c_cflag, SB_TYPE(SB_FLAGS(control_modes, tcflag_t)),
		  .brief = SB_MINOR),
	SB_MEMBER(struct termios2, c_lflag, SB_TYPE(SB_FLAGS(local_modes, tcflag_t)),
		  .brief = SB_LAST),
	SB_MEMBER(struct termios2, c_line, sb_u8),
	SB_MEMBER(struct termios2, c_cc, SB_TYPE(SB_ARRAY(sb_u8))),
	SB_MEMBER(struct termios2, c_ispeed, sb_uint),
	SB_MEMBER(struct termios2, c_ospeed, sb_uint),
	{}
};

static const struct sb_member winsize_members[] = {
	SB_MEMBER(struct winsize, ws_row, sb_u16),
	SB_MEMBER(struct winsize, ws_col, sb_u16, .brief = SB_LAST),
	SB_MEMBER(struct winsize, ws_xpixel, sb_u16),
	SB_MEMBER(struct winsize, ws_ypixel, sb_u16),
	{}
};

const struct sb_type sb_termios = { SB_STRUCT(struct termios, termios_members) };
const struct sb_type sb_termios2 = { SB_STRUCT(struct termios2, termios_members) };
const struct sb_type sb_winsize = { SB_STRUCT(struct winsize, winsize_members) };
const struct sb_type sb_tty_flow = { SB_ENUM(flow_actions, unsigned long) };
const struct sb_type sb_tty_queue = { SB_ENUM(queues, unsigned long) };
const struct sb_type sb_tty_modem_lines = { SB_FLAGS(modem_lines, u32) };

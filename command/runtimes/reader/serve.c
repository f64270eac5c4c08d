// SPDX-License-Identifier: GPL-2.0
/* The reader's main loop. It can open nothing, and so sees only the processes that it is given. */
#include <sys/socket.h>

#include "reader.h"

#define SESSIONS_MAX	256
#define MAPS_LAST_NS	NSEC_PER_SEC
/* A session keeps each name that it has read. It is begun anew after this many questions. */
#define QUESTIONS_MAX	100000

struct live_session {
	struct session session;
	unsigned int nr_questions;
	int maps;
	__u64 maps_read_at;
};

static GHashTable *sessions;

static void destroy_session(void *pointer)
{
	struct session *session = pointer;
	struct memory *memory = session->target.memory;

	close(((struct live_session *)session)->maps);
	session_release(session);
	live_memory_destroy(memory);
	g_free(session);
}

static gboolean has_ended(void *pid, void *pointer, void *unused)
{
	const struct session *session = pointer;

	return !session->runtime || live_memory_is_gone(session->target.memory);
}

static char *read_maps(struct live_session *live)
{
	live->maps_read_at = now_ns();
	lseek(live->maps, 0, SEEK_SET);
	return read_all(fcntl(live->maps, F_DUPFD, 0)) ?: g_strdup("");
}

static void begin_session(pid_t pid, const int *fds)
{
	g_autofree char *maps = NULL;
	struct live_session *live = g_new0(struct live_session, 1);

	live->maps = fds[1];
	maps = read_maps(live);
	if (g_hash_table_size(sessions) >= SESSIONS_MAX &&
	    !g_hash_table_foreach_remove(sessions, has_ended, NULL))
		g_hash_table_remove_all(sessions);
	session_init(&live->session, live_memory_create(fds[0], maps), maps);
	g_hash_table_replace(sessions, GINT_TO_POINTER(pid), live);
}

static void answer_in_session(struct live_session *live, struct json_object *question)
{
	g_autofree char *maps = now_ns() - live->maps_read_at > MAPS_LAST_NS ? read_maps(live) :
									       NULL;

	if (maps)
		live_memory_set_maps(live->session.target.memory, maps);
	answer_about_process(&live->session, question);
}

static void answer(pid_t pid, struct json_object *question)
{
	struct live_session *live = g_hash_table_lookup(sessions, GINT_TO_POINTER(pid));

	if (is(json_text(question, "ask"), "code")) {
		answer_about_code(question);
	} else if (live && live->nr_questions++ < QUESTIONS_MAX &&
		   !live_memory_is_gone(live->session.target.memory)) {
		answer_in_session(live, question);
	} else {
		g_hash_table_remove(sessions, GINT_TO_POINTER(pid));
		json_put_bool("detached", true);
	}
}

/* Returns the next question, or NULL once the socket has been closed. */
static struct json_object *receive(int socket, struct question_header *header)
{
	struct json_object *question = NULL;
	struct iovec data = { header, sizeof(*header) };
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(2 * sizeof(int))];
	} control;
	struct msghdr message = {
		.msg_iov = &data, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	char *text;
	int fds[2];

	if (recvmsg(socket, &message, MSG_WAITALL) != sizeof(*header))
		return NULL;
	if (message.msg_controllen && control.header.cmsg_len == CMSG_LEN(sizeof(fds))) {
		memcpy(fds, CMSG_DATA(&control.header), sizeof(fds));
		begin_session(header->pid, fds);
	}
	text = g_malloc0(header->size + 1UL);
	data = (struct iovec){ text, header->size };
	message.msg_controllen = 0;
	if (recvmsg(socket, &message, MSG_WAITALL) == header->size)
		question = json_parse_object(text);
	g_free(text);
	return question;
}

/* Answers each question with one line, until @socket is closed. */
void serve_runtimes(int socket)
{
	FILE *answers = fdopen(socket, "w");
	struct question_header header;
	struct json_object *question;

	sessions = g_hash_table_new_full(NULL, NULL, NULL, destroy_session);
	while (answers && (question = receive(socket, &header))) {
		json_begin_line(answers);
		answer(header.pid, question);
		json_end_line();
		json_object_put(question);
		if (fflush(answers))
			break;
	}
}

#include <string.h>

#include "_cgo_export.h"

// Every name that starts with "go" is a Go function of this package.

typedef struct {
	sqlite3_vtab base;
	uintptr_t state;
	int columns;
} bridge_table;

void bridge_read(sqlite3_value *from, bridge_value *to) {
	*to = (bridge_value){.kind = sqlite3_value_type(from)};
	if (to->kind == SQLITE_INTEGER) {
		to->integer = sqlite3_value_int64(from);
	} else if (to->kind == SQLITE_FLOAT) {
		to->real = sqlite3_value_double(from);
	} else if (to->kind != SQLITE_NULL) {
		to->bytes = sqlite3_value_blob(from);
		to->size = sqlite3_value_bytes(from);
	}
}

// answer takes a cell as Value.Pack writes it.
static void answer(sqlite3_context *context, const char *cell) {
	union { long long integer; double real; uint32_t size; } head;
	switch (*cell++) {
	case SQLITE_INTEGER:
		memcpy(&head, cell, 8);
		sqlite3_result_int64(context, head.integer);
		break;
	case SQLITE_FLOAT:
		memcpy(&head, cell, 8);
		sqlite3_result_double(context, head.real);
		break;
	case SQLITE_TEXT:
		memcpy(&head, cell, 4);
		sqlite3_result_text(context, cell + 4, head.size, SQLITE_TRANSIENT);
		break;
	case SQLITE_BLOB:
		memcpy(&head, cell, 4);
		sqlite3_result_blob(context, cell + 4, head.size, SQLITE_TRANSIENT);
	}
}

static const char *after(const char *cell) {
	uint32_t size;
	switch (*cell++) {
	case SQLITE_NULL:
		return cell;
	case SQLITE_INTEGER:
	case SQLITE_FLOAT:
		return cell + 8;
	}
	memcpy(&size, cell, 4);
	return cell + 4 + size;
}

static int table_connect(
	sqlite3 *db, void *state, int count, const char *const *words, sqlite3_vtab **out, char **error
) {
	bridge_table *table = calloc(1, sizeof *table);
	if (!table) return SQLITE_NOMEM;
	table->state = (uintptr_t)state;
	int status = goDeclare(table->state, db, &table->columns);
	if (status == SQLITE_OK) {
		*out = &table->base;
	} else {
		free(table);
	}
	return status;
}

static int table_disconnect(sqlite3_vtab *table) {
	free(table);
	return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *table, sqlite3_index_info *info) {
	goPlan(((bridge_table *)table)->state, info);
	return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
	bridge_table *table = (bridge_table *)base;
	bridge_cursor *cursor = calloc(1, sizeof *cursor + table->columns * sizeof(char *));
	if (!cursor) return SQLITE_NOMEM;
	cursor->state = goOpen(table->state);
	*out = &cursor->base;
	return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor) {
	goClose(((bridge_cursor *)cursor)->state);
	free(cursor);
	return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base) {
	bridge_cursor *cursor = (bridge_cursor *)base;
	if (cursor->repeats > 0 && --cursor->repeats > 0) return SQLITE_OK;
	while (cursor->at == cursor->size) {
		if (cursor->last) return SQLITE_OK;
		if (!goFill(cursor)) return SQLITE_ERROR;
	}
	const char *rows = (const char *)cursor->rows, *row = rows + cursor->at, *cell = row + 12;
	memcpy(&cursor->repeats, row, 4);
	memcpy(&cursor->id, row + 4, 8);
	for (int i = 0; i < ((bridge_table *)base->table)->columns; i++) {
		cursor->cells[i] = cell;
		cell = after(cell);
	}
	cursor->at = cell - rows;
	return SQLITE_OK;
}

static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *text, int count, sqlite3_value **values) {
	bridge_cursor *cursor = (bridge_cursor *)base;
	cursor->repeats = 0;
	return goStart(cursor, plan, count, values) ? cursor_next(base) : SQLITE_ERROR;
}

static int cursor_ended(sqlite3_vtab_cursor *cursor) { return ((bridge_cursor *)cursor)->repeats == 0; }

static int cursor_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column) {
	answer(context, ((bridge_cursor *)cursor)->cells[column]);
	return SQLITE_OK;
}

static int cursor_id(sqlite3_vtab_cursor *cursor, long long *id) {
	*id = ((bridge_cursor *)cursor)->id;
	return SQLITE_OK;
}

// With no create function, the table exists under the name of its module.
static const sqlite3_module module = {
	.version = 1, .connect = table_connect, .disconnect = table_disconnect, .best_index = table_plan,
	.open = cursor_open, .close = cursor_close, .filter = cursor_start, .next = cursor_next,
	.eof = cursor_ended, .column = cursor_column, .rowid = cursor_id,
};

int bridge_add_table(sqlite3 *db, const char *name, uintptr_t table) {
	return sqlite3_create_module(db, name, &module, (void *)table);
}

static void call(sqlite3_context *context, int count, sqlite3_value **values) {
	bridge_value arguments[BRIDGE_MAX_ARGUMENTS];
	for (int i = 0; i < count; i++) bridge_read(values[i], &arguments[i]);
	const char *cell = goCall((uintptr_t)sqlite3_user_data(context), arguments, count);
	if (cell) {
		answer(context, cell);
	} else {
		sqlite3_result_error(context, "", 0);
	}
}

int bridge_add_function(sqlite3 *db, const char *name, int arguments, uintptr_t function) {
	return sqlite3_create_function(db, name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)function, call, 0, 0);
}

static int progress(void *watcher) { return !goProceed((uintptr_t)watcher, sqlite3_memory_used()); }

// One step may take long, or much memory, on a large value, so few go unwatched.
void bridge_watch(sqlite3 *db, uintptr_t watcher) { sqlite3_progress_handler(db, 100, progress, (void *)watcher); }

int bridge_step(sqlite3_stmt *statement, bridge_value *row, int columns) {
	int status = sqlite3_step(statement);
	for (int i = 0; status == SQLITE_ROW && i < columns; i++) bridge_read(sqlite3_column_value(statement, i), &row[i]);
	return status;
}

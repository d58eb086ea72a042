#ifndef KEYPLAN_BRIDGE_H
#define KEYPLAN_BRIDGE_H

#include <stdint.h>
#include <stdlib.h>

#include "sqlite.h"

// bridge_value is a value on its way between SQLite and Go. It does not own its bytes.
typedef struct {
	int kind, size;
	long long integer;
	double real;
	const char *bytes;
} bridge_value;

// bridge_cursor walks rows that Go has packed, so that no row or cell costs a call into Go.
typedef struct {
	sqlite3_vtab_cursor base;
	// state is the handle of its Go side.
	uintptr_t state;
	// Of its size bytes of rows, those before at have been read. last says that none follow.
	uintptr_t rows;
	size_t size, at;
	int last;
	// repeats counts how often the current row is still given, and is 0 at the end.
	uint32_t repeats;
	long long id;
	const char *cells[];
} bridge_cursor;

enum { BRIDGE_MAX_ARGUMENTS = 3 };

int bridge_add_table(sqlite3 *db, const char *name, uintptr_t table);
int bridge_add_function(sqlite3 *db, const char *name, int arguments, uintptr_t function);
void bridge_watch(sqlite3 *db, uintptr_t watcher);
void bridge_read(sqlite3_value *from, bridge_value *to);
int bridge_step(sqlite3_stmt *statement, bridge_value *row, int columns);

#endif

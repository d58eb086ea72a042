// The part of SQLite's C interface that this package uses. The library itself is linked in
// by go-sqlite3, whose header cannot be included from another module. SQLite keeps these
// layouts and numbers the same in every version.

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;
typedef struct sqlite3_value sqlite3_value;
typedef struct sqlite3_context sqlite3_context;

enum {
	SQLITE_OK = 0, SQLITE_ERROR = 1, SQLITE_NOMEM = 7, SQLITE_TOOBIG = 18, SQLITE_ROW = 100, SQLITE_DONE = 101,
	SQLITE_INTEGER = 1, SQLITE_FLOAT = 2, SQLITE_TEXT = 3, SQLITE_BLOB = 4, SQLITE_NULL = 5,
	SQLITE_UTF8 = 1, SQLITE_DETERMINISTIC = 0x800,
	SQLITE_OPEN_READWRITE = 0x2, SQLITE_OPEN_MEMORY = 0x80, SQLITE_OPEN_NOMUTEX = 0x8000,
	SQLITE_LIMIT_LENGTH = 0,
	SQLITE_LIMIT_ATTACHED = 7,
};
#define SQLITE_TRANSIENT ((void (*)(void *))-1)

typedef struct {
	const void *module;
	int references;
	char *message;
} sqlite3_vtab;

typedef struct { sqlite3_vtab *table; } sqlite3_vtab_cursor;
typedef struct { int column; unsigned char op, usable; int term; } sqlite3_index_constraint;
typedef struct { int column; unsigned char descending; } sqlite3_index_orderby;
typedef struct { int argument; unsigned char omit; } sqlite3_index_usage;

typedef struct {
	int constraint_count;
	sqlite3_index_constraint *constraints;
	int order_count;
	sqlite3_index_orderby *order;
	sqlite3_index_usage *usage;
	int plan;
	char *plan_text;
	int free_plan_text, ordered;
	double cost;
	long long rows;
} sqlite3_index_info;

typedef struct {
	int version;
	void *create;
	int (*connect)(sqlite3 *, void *, int, const char *const *, sqlite3_vtab **, char **);
	int (*best_index)(sqlite3_vtab *, sqlite3_index_info *);
	int (*disconnect)(sqlite3_vtab *);
	void *destroy;
	int (*open)(sqlite3_vtab *, sqlite3_vtab_cursor **);
	int (*close)(sqlite3_vtab_cursor *);
	int (*filter)(sqlite3_vtab_cursor *, int, const char *, int, sqlite3_value **);
	int (*next)(sqlite3_vtab_cursor *);
	int (*eof)(sqlite3_vtab_cursor *);
	int (*column)(sqlite3_vtab_cursor *, sqlite3_context *, int);
	int (*rowid)(sqlite3_vtab_cursor *, long long *);
	void *update, *begin, *sync, *commit, *rollback, *find_function, *rename;
} sqlite3_module;

int sqlite3_open_v2(const char *, sqlite3 **, int, const char *);
int sqlite3_close(sqlite3 *);
int sqlite3_limit(sqlite3 *, int, int);
int sqlite3_exec(sqlite3 *, const char *, void *, void *, char **);
const char *sqlite3_errmsg(sqlite3 *);
long long sqlite3_memory_used(void);
void sqlite3_progress_handler(sqlite3 *, int, int (*)(void *), void *);

int sqlite3_prepare_v2(sqlite3 *, const char *, int, sqlite3_stmt **, const char **);
int sqlite3_stmt_readonly(sqlite3_stmt *);
int sqlite3_step(sqlite3_stmt *);
int sqlite3_reset(sqlite3_stmt *);
int sqlite3_finalize(sqlite3_stmt *);
int sqlite3_column_count(sqlite3_stmt *);
sqlite3_value *sqlite3_column_value(sqlite3_stmt *, int);

int sqlite3_value_type(sqlite3_value *);
long long sqlite3_value_int64(sqlite3_value *);
double sqlite3_value_double(sqlite3_value *);
const void *sqlite3_value_blob(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);

int sqlite3_create_function(sqlite3 *, const char *, int, int, void *,
	void (*)(sqlite3_context *, int, sqlite3_value **), void *, void *);
void *sqlite3_user_data(sqlite3_context *);
void sqlite3_result_int64(sqlite3_context *, long long);
void sqlite3_result_double(sqlite3_context *, double);
void sqlite3_result_text(sqlite3_context *, const char *, int, void (*)(void *));
void sqlite3_result_blob(sqlite3_context *, const void *, int, void (*)(void *));
void sqlite3_result_error(sqlite3_context *, const char *, int);

int sqlite3_create_module(sqlite3 *, const char *, const sqlite3_module *, void *);
int sqlite3_declare_vtab(sqlite3 *, const char *);
const char *sqlite3_vtab_collation(sqlite3_index_info *, int);
int sqlite3_vtab_distinct(sqlite3_index_info *);
int sqlite3_vtab_rhs_value(sqlite3_index_info *, int, sqlite3_value **);
int sqlite3_vtab_in(sqlite3_index_info *, int, int);
int sqlite3_vtab_in_first(sqlite3_value *, sqlite3_value **);
int sqlite3_vtab_in_next(sqlite3_value *, sqlite3_value **);

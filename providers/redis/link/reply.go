package link

import (
	"iter"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Command is one command to send.
type Command struct {
	Args []string
	// KeyAt is the position in Args of the key that picks the node of a cluster.
	// With 0 the command goes to the first master.
	KeyAt int
	// MaxText cuts each string of the reply, and MaxBytes drops the elements that
	// come once the reply holds about that much memory. 0 keeps everything.
	MaxText, MaxBytes int
	// Wide says that the reply is a page of many elements, which are then read as bulk work.
	Wide bool
}

// Cmd returns a command that names no key.
func Cmd(args ...string) Command { return Command{Args: args} }

// Keyed returns a command whose first argument after the verb is its key.
func Keyed(args ...string) Command { return Command{Args: args, KeyAt: 1} }

// AppendWire appends the command as it is sent.
func (c Command) AppendWire(out []byte) []byte {
	out = appendHeader(out, '*', len(c.Args))
	for _, arg := range c.Args {
		out = append(append(appendHeader(out, '$', len(arg)), arg...), '\r', '\n')
	}
	return out
}

func appendHeader(out []byte, mark byte, n int) []byte {
	return append(strconv.AppendInt(append(out, mark), int64(n), 10), '\r', '\n')
}

// Kind is the RESP2 type of a reply.
type Kind uint8

// The kinds of reply.
const (
	Null Kind = iota
	Status
	Error
	Integer
	Bulk
	Array
)

// Reply is what the server answered, in its own order and spelling. A refusal is
// a reply of kind [Error], not a Go error.
type Reply struct {
	Text  string
	Items []Reply
	// Size is the true length of a [Bulk] or an [Array], which is more than Text
	// or Items hold if a limit of the command cut it.
	Size int64
	Kind Kind
}

// Int returns the number that the reply spells, or 0.
func (r Reply) Int() int64 {
	n, _ := strconv.ParseInt(r.Text, 10, 64)
	return n
}

// At returns an element of an array, or a [Null] if there is none.
func (r Reply) At(i int) Reply {
	if i < len(r.Items) {
		return r.Items[i]
	}
	return Reply{}
}

// Pairs yields the elements of an array two at a time.
func (r Reply) Pairs() iter.Seq2[Reply, Reply] {
	return func(yield func(Reply, Reply) bool) {
		for i := 0; i+1 < len(r.Items) && yield(r.Items[i], r.Items[i+1]); i += 2 {
		}
	}
}

// Field returns a value from an array of names and values, or a [Null].
func (r Reply) Field(name string) Reply {
	for field, value := range r.Pairs() {
		if field.Text == name {
			return value
		}
	}
	return Reply{}
}

// Strings returns the text of each element.
func (r Reply) Strings() []string {
	values := make([]string, len(r.Items))
	for i := range r.Items {
		values[i] = r.Items[i].Text
	}
	return values
}

// Cut reports whether a limit left out any part of the reply.
func (r Reply) Cut() bool {
	for i := range r.Items {
		if r.Items[i].Cut() {
			return true
		}
	}
	return r.Size > int64(len(r.Text)+len(r.Items))
}

// Bytes returns the true size of the reply's strings.
func (r Reply) Bytes() (bytes int64) {
	if r.Kind == Bulk {
		return r.Size
	}
	for i := range r.Items {
		bytes += r.Items[i].Bytes()
	}
	return bytes
}

// PageCount returns how many elements, up to limit, make a page of about 2 MiB, going
// by some that took so many bytes.
func PageCount(bytes, elements int64, limit int) int {
	const pageBytes = 2 << 20
	return int(max(1, min(int64(limit), pageBytes/max(1, bytes/max(1, elements)))))
}

// Cell returns the reply as one cell. An array becomes JSON.
func (r Reply) Cell() providers.Cell {
	switch r.Kind {
	case Null:
		return providers.Null
	case Integer:
		return providers.Cell{Kind: providers.KindNumber, Text: r.Text}
	case Error:
		return providers.Cell{Kind: providers.KindError, Text: r.Text}
	case Array:
		return providers.Cell{Kind: providers.KindJSON, Text: string(r.appendJSON(nil))}
	}
	if r.Cut() {
		return providers.Cell{Text: r.Text, Size: r.Size}
	}
	return providers.Text(r.Text)
}

func (r Reply) appendJSON(out []byte) []byte {
	if r.Kind != Array {
		return r.Cell().AppendJSON(out)
	}
	out = append(out, '[')
	for i := range r.Items {
		if i > 0 {
			out = append(out, ',')
		}
		out = r.Items[i].appendJSON(out)
	}
	return append(out, ']')
}

// PairsCell returns an array of names and values, such as the fields of a stream's
// entry, as a JSON list of pairs.
func (r Reply) PairsCell() providers.Cell {
	if r.Kind != Array {
		return r.Cell()
	}
	out := append(make([]byte, 0, 256), '[')
	for name, value := range r.Pairs() {
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(value.appendJSON(append(name.appendJSON(append(out, '[')), ',')), ']')
	}
	return providers.Cell{Kind: providers.KindJSON, Text: string(append(out, ']'))}
}

// Is reports whether the reply is an error that starts with the given word: "WRONGTYPE".
func (r Reply) Is(word string) bool {
	return r.Kind == Error && strings.HasPrefix(r.Text, word) && (len(r.Text) == len(word) || r.Text[len(word)] == ' ')
}

// Err returns the server's refusal as an error for the user, and nil for any
// other reply. The server's words may quote arguments of the command.
func (r Reply) Err() error {
	if r.Kind != Error {
		return nil
	}
	said := strings.TrimRight(texts.Escape(texts.Shorten(r.Text, 500)), ". ")
	switch {
	case r.Is("NOPERM"):
		return providers.Errorf(providers.CodePermission, "Redis refused: %s. Connect as a user whose ACL allows it.", said)
	case r.Is("NOAUTH"):
		return providers.Errorf(providers.CodeAuth, "The server needs a password. Enter it, with the username if there is one.")
	case r.Is("WRONGPASS"):
		return providers.Errorf(providers.CodeAuth, "The server rejected the username or password, or that user is disabled. Check both.")
	case r.Is("BUSY"):
		return providers.Errorf(providers.CodeConnection, "The server is not ready: %s.%.0w", said, errBusy)
	case r.Is("LOADING"), r.Is("CLUSTERDOWN"), r.Is("MASTERDOWN"), r.Is("TRYAGAIN"):
		return providers.Errorf(providers.CodeConnection, "The server is not ready: %s. Try again when it is.", said)
	}
	return providers.Errorf(providers.CodeStatement, "Redis answered: %s.", said)
}

// FirstErr returns the first refusal among replies, or nil.
func FirstErr(replies []Reply) error {
	for i := range replies {
		if replies[i].Kind == Error {
			return replies[i].Err()
		}
	}
	return nil
}

// InfoFields returns the name:value lines of an INFO reply.
func (r Reply) InfoFields() map[string]string {
	fields := map[string]string{}
	for line := range strings.Lines(r.Text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && r.Kind == Bulk {
			fields[name] = value
		}
	}
	return fields
}

package eval

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/internal/texts"
	"keyplan/plan"
	"keyplan/providers"
)

const maxFileBytes = 32 << 20

// Case is one objective of a file, and what is right for it.
type Case struct {
	Engine    string   `json:"engine"`
	Objective string   `json:"objective"`
	Right     []string `json:"right"`
	Answer    *Answer  `json:"answer"`
	Changes   *Changes `json:"changes"`
	Class     string   `json:"class"`

	database *database
	// now is zero where the file names no day.
	now time.Time
}

// readFile checks the whole file before any case runs, since a run may cost money.
func readFile(file io.Reader, engines []*providers.Engine) ([]Case, error) {
	data, err := readAll(file)
	if err != nil {
		return nil, providers.Errorf(providers.CodeFailed, "The objectives file cannot be read: %w.", err)
	}
	if len(data) > maxFileBytes {
		return nil, providers.Errorf(providers.CodeTooLarge, "The objectives file is over the limit of 32 MiB. Split it.")
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, providers.Errorf(providers.CodeInvalid, "The objectives file is not one JSON object (%w). See docs/plan.md for its form.", err)
	}
	var cases []Case
	if json.Unmarshal(members["cases"], &cases) != nil || len(cases) == 0 {
		return nil, providers.Errorf(providers.CodeInvalid,
			`The objectives file needs "cases": a list of objects with "engine", "objective" and "right".`)
	}
	// A file about one engine names it once.
	var engine string
	_ = json.Unmarshal(members["engine"], &engine)
	now, err := noonOf(members["today"])
	if err != nil {
		return nil, providers.Errorf(providers.CodeInvalid, `The objectives file's "today" is no date such as "2027-01-03".`)
	}
	databases := map[string]*database{}
	for i := range cases {
		c := &cases[i]
		id := strings.ToLower(strings.TrimSpace(cmp.Or(c.Engine, engine)))
		setup := members[id+"_setup"]
		if setup == nil {
			setup = members["setup"]
		}
		if databases[id] == nil {
			databases[id], err = newDatabase(id, setup, engines)
		}
		c.database, c.now = databases[id], now
		if err == nil {
			err = c.check()
		}
		if err != nil {
			return nil, providers.Errorf(providers.CodeInvalid, "Case %d is not valid. %w", i+1, err)
		}
	}
	return cases, nil
}

// noonOf returns the middle of the day that a JSON string names, or the zero time if there is none.
func noonOf(day json.RawMessage) (time.Time, error) {
	if day == nil {
		return time.Time{}, nil
	}
	return time.Parse(`"2006-01-02" 15`, string(day)+" 12")
}

// readAll returns a file's text, unpacked if it is gzipped.
func readAll(file io.Reader) (data []byte, err error) {
	buffered := bufio.NewReader(file)
	file = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if file, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
}

func (c *Case) check() error {
	if c.Right == nil && c.Answer == nil && c.Changes == nil && c.Class != "ask" {
		return providers.Errorf(providers.CodeInvalid, `It has no "right". List the right statements, or write [] where none is.`)
	}
	return plan.CheckObjective(c.Objective)
}

func newDatabase(id string, setup json.RawMessage, engines []*providers.Engine) (*database, error) {
	at := slices.IndexFunc(engines, func(engine *providers.Engine) bool {
		return engine.ID == id && engine.Scratch != nil
	})
	if at < 0 {
		return nil, providers.Errorf(providers.CodeInvalid, "There is no engine %s with a scratch database. Correct its \"engine\".", texts.Name(id))
	}
	d := &database{engine: engines[at]}
	if json.Unmarshal(setup, &d.setup) != nil {
		return nil, providers.Errorf(providers.CodeInvalid, `The file needs "%s_setup": a list of rows, each a list of strings.`, id)
	}
	return d, nil
}

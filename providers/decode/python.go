package decode

import (
	"math/big"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"
)

// pythonCall returns what stands for the result of a call: plain data for the types
// of the standard library, or else an object with the arguments.
func pythonCall(r *reader, callee string, args *node) *node {
	first := args.item(0)
	if !r.spend((len(first.text) + len(args.item(1).text)) / 16) {
		return r.null()
	}
	if n := pythonTime(r, callee, args); n != nil {
		return n
	}
	switch strings.Replace(callee[:min(len(callee), 64)], "__builtin__.", "builtins.", 1) {
	case "decimal.Decimal":
		return r.number(first.text)
	case "builtins.set", "builtins.frozenset", "builtins.list", "collections.deque":
		r.spend(len(first.items))
		return r.list(first.items...)
	case "collections.OrderedDict", "collections.Counter":
		return pythonDict(r, first)
	case "collections.defaultdict":
		return r.object("")
	case "_codecs.encode": // bytes, before protocol 3
		if bytes, err := charmap.ISO8859_1.NewEncoder().String(first.text); err == nil {
			return r.text(bytes)
		}
	case "builtins.bytes", "builtins.bytearray", "django.utils.safestring.SafeString":
		if len(args.items) == 0 {
			return r.text("")
		}
		return first
	case "builtins.getattr":
		return r.text(first.text + "." + args.item(1).text)
	case "copy_reg._reconstructor", "copyreg._reconstructor":
		return pythonState(r, r.object(first.text), args.item(2))
	case "django.db.models.base.model_unpickle":
		r.spend((len(first.item(0).text) + len(first.item(1).text)) / 16)
		return r.object(first.item(0).text + "." + first.item(1).text)
	}
	if len(args.items) == 0 {
		return r.object(callee)
	}
	return r.set(r.object(callee), "__args__", args)
}

// pythonDict takes a dict, or Python 2's list of pairs.
func pythonDict(r *reader, content *node) *node {
	dict := r.object("")
	if !r.spend(len(content.items)) || content.kind == objectKind {
		return dict.add(content.items...)
	}
	for _, pair := range content.items {
		dict.add(pair.item(0), pair.item(1))
	}
	return dict
}

// pythonTime returns nil for what is no date, time or zone.
func pythonTime(r *reader, callee string, args *node) *node {
	packed := &reader{data: args.item(0).text}
	// The month and the hour carry the fold in their highest bit.
	date := func() string {
		return time.Date(int(packed.big(2)), time.Month(packed.byte()&127), int(packed.byte()), 0, 0, 0, 0, time.UTC).
			Format(time.DateOnly)
	}
	timeOfDay := func() string {
		text := clock(packed.signed(1)&127, packed.signed(1), packed.signed(1), 1000*int64(packed.big(3)))
		if zone := args.item(1); zone.kind == textKind {
			return text + zone.text
		} else if !zone.isNull() {
			packed.fail("the zone is of a class of its own")
		}
		return text
	}
	var text string
	switch callee {
	case "datetime.date":
		text = date()
	case "datetime.time":
		text = timeOfDay()
	case "datetime.datetime":
		text = date() + "T" + timeOfDay()
	case "datetime.timedelta":
		delta := r.object(callee)
		for i, name := range []string{"days", "seconds", "microseconds"} {
			r.set(delta, name, args.item(i))
		}
		return delta
	case "datetime.timezone":
		delta := args.item(0)
		return r.text(zoneOffset(delta.item(1).int()*86400 + delta.item(3).int()))
	case "pytz._UTC":
		return r.text("Z")
	case "pytz._p", "zoneinfo.ZoneInfo._unpickle":
		if text = "[" + args.item(0).text + "]"; callee == "pytz._p" && len(args.items) > 1 {
			text = zoneOffset(args.item(1).int()) + text
		}
		return r.text(text)
	}
	if text == "" || !packed.ok() || packed.more() {
		return nil
	}
	return r.text(text)
}

// pythonState gives an object its attributes.
func pythonState(r *reader, object, state *node) *node {
	const maxUUIDDigits = 39
	switch state = state.target(); {
	case state.isNull() || object.kind != objectKind:
	case state.kind == objectKind && state.text == "":
		if id := state.item(1).text; object.text == "uuid.UUID" && len(id) <= maxUUIDDigits {
			if n, ok := new(big.Int).SetString(id, 10); ok && n.BitLen() <= 128 {
				return object.become(r.uuid(string(n.FillBytes(make([]byte, 16)))))
			}
		}
		if state.item(0).text == "__dict__" && state.item(1).kind == objectKind { // pydantic
			state = state.item(1)
		}
		if r.spend(len(state.items)) {
			object.add(state.items...)
		}
	case isSlotsState(state):
		pythonState(r, pythonState(r, object, state.item(0)), state.item(1))
	default:
		r.set(object, dataMember, state)
	}
	return object
}

// isSlotsState reports whether state is the pair of an object's dict, or None, and its slots.
func isSlotsState(state *node) bool {
	return state.kind == listKind && len(state.items) == 2 && state.item(1).kind == objectKind &&
		(state.item(0).kind == objectKind || state.item(0).isNull())
}

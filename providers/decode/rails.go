package decode

import (
	"math"
	"slices"
	"strings"
	"time"
)

// railsEntry is the class in which Rails before 7.0 marshals a cache entry. Later
// entries are given the same form, so that "$.value" means the same in all.
const railsEntry = "ActiveSupport::Cache::Entry"

// The starts of the entries of Rails 7.0 and 7.1.
const (
	rails70Plain      = "\x00"
	rails70Compressed = "\x01"
	rails71           = "\x00\x11"
)

// The types of an entry of Rails 7.1. Those after the first are strings.
const (
	railsObject     = 0x01
	railsLastString = 0x04
	railsCompressed = 0x80
)

func railsSignature(value string) likeness {
	const headerBytes = 15
	switch {
	case strings.HasPrefix(value, rails70Plain+marshalMagic), strings.HasPrefix(value, rails70Compressed+"x\x9c"):
		return alike
	case len(value) < headerBytes || !strings.HasPrefix(value, rails71):
		return unlike
	}
	// A string runs to the end whatever it holds, so the header has to make sense: no expiry, or a time.
	header := reader{data: value[len(rails71):]}
	kind, expires := header.byte()&^railsCompressed, math.Float64frombits(header.little(8))
	return alikeIf(kind >= railsObject && kind <= railsLastString && (expires == -1 || (expires > 1e9 && expires < 1e11)))
}

func parseRails(r *reader) *node {
	var packed *node
	switch {
	case r.skip(rails71):
		packed = parseRails71(r)
	case r.skip(rails70Compressed):
		packed = r.within(r.inflate(r.rest()), parseMarshal)
	default:
		r.expect(rails70Plain)
		packed = parseMarshal(r)
	}
	if packed.kind != listKind {
		return r.fail("it holds no entry")
	}
	entry := r.object(railsEntry)
	for i, name := range []string{"value", "expires_at", "version"} {
		r.set(entry, name, packed.item(i))
	}
	return entry
}

// parseRails71 returns the value, the expiry and the version.
func parseRails71(r *reader) *node {
	kind, expires, version := r.byte(), r.null(), r.null()
	if at := math.Float64frombits(r.little(8)); at >= 0 {
		expires = r.float(at, 64)
	}
	if size := int32(r.little(4)); size >= 0 {
		if version = r.text(r.take(uint64(size))); strings.HasPrefix(version.text, marshalMagic) {
			version = r.within(version.text, parseMarshal)
		}
	}
	payload := r.rest()
	if kind&railsCompressed != 0 {
		payload = r.inflate(payload)
	}
	switch {
	case kind&^railsCompressed != railsObject:
		return r.list(r.text(payload), expires, version)
	case strings.HasPrefix(payload, "\xcc\x80"): // the :message_pack serializer
		return r.list(railsValues(r, payload[2:]).item(0), expires, version)
	}
	return r.list(r.within(payload, parseMarshal), expires, version)
}

// The types that ActiveSupport::MessagePack adds, as far as they stand for plain data.
const (
	railsSymbol          = 0
	railsInteger         = 1
	railsDecimal         = 2
	railsDate            = 6
	railsTime            = 7
	railsTimeWithZone    = 8
	railsSet             = 12
	railsURI             = 13
	railsPathname        = 15
	railsIndifferentHash = 17
)

// railsValues lists the MessagePack values that follow each other in data.
func railsValues(r *reader, data string) *node {
	return r.within(data, func(r *reader) *node {
		u := newUnpacker(r, railsExtension)
		values := r.list(u.value())
		for r.more() {
			values.add(u.value())
		}
		return values
	})
}

func railsExtension(r *reader, kind int8, data string) *node {
	switch kind {
	case railsSymbol, railsURI, railsPathname:
		return r.text(data)
	case railsInteger: // a sign, and then words of four bytes, the lowest first
		words := slices.Collect(slices.Chunk([]byte(data[min(1, len(data)):]), 4))
		slices.Reverse(words)
		return r.bigInt(r.magnitude(string(slices.Concat(words...))), strings.HasPrefix(data, "\x01"))
	case railsDecimal:
		return rubyDecimal(r, data)
	case railsDate:
		day := railsValues(r, data).item(0).int() - unixJulianDay
		return r.text(time.Unix(day*86400, 0).UTC().Format(time.DateOnly))
	case railsTime, railsTimeWithZone:
		parts := railsValues(r, data)
		zone := time.FixedZone("", int(parts.item(2).int()))
		return r.time(time.Unix(parts.item(0).int(), parts.item(1).int()).In(zone))
	case railsSet, railsIndifferentHash:
		return railsValues(r, data).item(0)
	}
	return nil
}

// inflate unpacks zlib data that was found in a value.
func (r *reader) inflate(packed string) string {
	const setupParts = 1000
	if !r.spend(setupParts + len(packed)/16) {
		return ""
	}
	plain, problem := unpackZlib(packed, r.room-r.unpacked)
	if problem != nil && problem.PastLimit {
		r.pastLimit(problem.Reason)
	} else if problem != nil {
		r.fail("its compressed part is damaged: " + problem.Reason)
	}
	r.unpacked += len(plain)
	return plain
}

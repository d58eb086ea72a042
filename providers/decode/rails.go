package decode

import (
	"math"
	"strings"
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
		return r.list(r.within(payload[2:], parseMessagePack), expires, version)
	}
	return r.list(r.within(payload, parseMarshal), expires, version)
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

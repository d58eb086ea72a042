package decode

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"
)

// javaPart is what one class of an object's ancestry wrote.
type javaPart struct {
	fields  *node
	objects []*node
	data    string
	// inherited is the plain data that an ancestor stands for, or nil.
	inherited *node
}

// jdkWrappers names the field that holds all the data of a class.
var jdkWrappers = map[string]string{
	"lang.Boolean": "value", "lang.Byte": "value", "lang.Character": "value", "lang.Short": "value",
	"lang.Integer": "value", "lang.Long": "value", "lang.Float": "value", "lang.Double": "value",
	"util.concurrent.atomic.AtomicInteger": "value", "util.concurrent.atomic.AtomicLong": "value",
	"util.Arrays$ArrayList": "a", "util.EnumSet$SerializationProxy": "elements",
	"util.concurrent.atomic.AtomicReference": "value", "net.URI": "string", "util.Currency": "currencyCode",
	"util.concurrent.CopyOnWriteArraySet": "al", "util.concurrent.PriorityBlockingQueue": "q",
	"util.Collections$UnmodifiableCollection": "c", "util.Collections$UnmodifiableMap": "m",
	"util.Collections$SynchronizedCollection": "c", "util.Collections$SynchronizedMap": "m",
	"util.Collections$CheckedCollection": "c", "util.Collections$CheckedMap": "m",
}

// jdkKeySets names the field of a set that holds a map, whose keys are the set's elements.
var jdkKeySets = map[string]string{
	"util.concurrent.ConcurrentSkipListSet": "m", "util.Collections$SetFromMap": "m",
	"util.concurrent.ConcurrentHashMap$CollectionView": "map",
}

// plain returns the data that a class of the JDK stands for, by its documented serial form, or else nil.
func (p *javaPart) plain(r *reader, class string) *node {
	class = strings.TrimPrefix(class, "java.")
	if n := p.scalar(r, class); n != nil {
		return n
	}
	if n := p.collection(r, class); n != nil {
		return n
	}
	if field, wraps := jdkWrappers[class]; wraps {
		return p.fields.member(field)
	}
	if field, isSet := jdkKeySets[class]; isSet {
		return r.keysOf(p.fields.member(field))
	}
	return p.inherited
}

func (p *javaPart) collection(r *reader, class string) *node {
	field, objects := p.fields.member, p.objects
	switch class {
	case "util.ArrayList", "util.LinkedList", "util.ArrayDeque", "util.HashSet", "util.PriorityQueue",
		"util.concurrent.CopyOnWriteArrayList", "util.Collections$EmptyList", "util.Collections$EmptySet":
		return r.list(objects...)
	case "util.TreeSet": // after its comparator
		return r.list(objects[min(1, len(objects)):]...)
	case "util.concurrent.ConcurrentLinkedQueue", "util.concurrent.ConcurrentLinkedDeque",
		"util.concurrent.LinkedBlockingQueue", "util.concurrent.LinkedBlockingDeque": // a null ends them
		return r.list(objects[:max(0, len(objects)-1)]...)
	case "util.Vector":
		elements := field("elementData").items
		elements = elements[:max(0, min(int(field("elementCount").int()), len(elements)))]
		r.spend(len(elements))
		return r.list(elements...)
	case "util.concurrent.ArrayBlockingQueue": // a ring
		ring, list := field("items").items, r.list()
		for i := range min(uint64(field("count").int()), uint64(len(ring))) {
			list.add(ring[(uint64(field("takeIndex").int())+i)%uint64(len(ring))])
		}
		r.spend(len(list.items))
		return list
	case "util.Collections$CopiesList":
		if n := int(int32(field("n").int())); n >= 0 && r.spend(n) {
			return r.list(slices.Repeat([]*node{field("element")}, n)...)
		}
	case "util.Collections$SingletonList", "util.Collections$SingletonSet":
		return r.list(field("element"))
	case "util.Collections$SingletonMap":
		return r.object("").add(field("k"), field("v"))
	case "util.HashMap", "util.Hashtable", "util.TreeMap", "util.EnumMap", "util.IdentityHashMap",
		"util.Collections$EmptyMap":
		return r.object("").add(objects...)
	case "util.concurrent.ConcurrentHashMap", "util.concurrent.ConcurrentSkipListMap": // nulls end them
		return r.object("").add(objects[:max(0, len(objects)-1)&^1]...)
	case "util.CollSer": // List.of, Set.of and Map.of
		const mapTag = 3
		if field("tag").int()&0xff == mapTag {
			return r.object("").add(objects...)
		}
		return r.list(objects...)
	}
	return nil
}

func (p *javaPart) scalar(r *reader, class string) *node {
	field := p.fields.member
	switch class {
	case "util.concurrent.atomic.AtomicBoolean":
		return r.bool(field("value").int() != 0)
	case "math.BigInteger":
		return r.bigInt(r.magnitude(field("magnitude").text), field("signum").int() < 0)
	case "math.BigDecimal":
		return r.decimal(field("intVal").text, field("scale").int())
	case "util.UUID":
		bytes := binary.BigEndian.AppendUint64(nil, uint64(field("mostSigBits").int()))
		return r.uuid(string(binary.BigEndian.AppendUint64(bytes, uint64(field("leastSigBits").int()))))
	case "util.Locale":
		parts := []string{field("language").text, field("country").text, field("variant").text}
		r.spend(len(parts[0]) + len(parts[1]) + len(parts[2]))
		return r.text(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "_"))
	case "util.Date":
		return r.within(p.data, func(r *reader) *node { return r.time(time.UnixMilli(r.signed(8)).UTC()) })
	case "util.Calendar":
		return r.time(time.UnixMilli(field("time").int()).UTC())
	case "sql.Timestamp":
		if p.inherited != nil {
			if t, err := time.Parse(time.RFC3339, p.inherited.text); err == nil {
				return r.time(time.Unix(t.Unix(), field("nanos").int()).UTC())
			}
		}
	case "time.Ser":
		data := &reader{data: p.data}
		if text := javaTime(data, data.byte()); data.ok() && !data.more() {
			return r.text(text)
		}
	}
	return nil
}

// The types that java.time.Ser writes.
const (
	serDuration = 1 + iota
	serInstant
	serDate
	serTime
	serDateTime
	serZonedDateTime
	serZoneRegion
	serZoneOffset
	serOffsetTime
	serOffsetDateTime
	serYear
	serYearMonth
	serMonthDay
	serPeriod
)

// javaTime writes a value of java.time in ISO 8601.
func javaTime(r *reader, kind byte) string {
	switch kind {
	case serDuration:
		seconds, nanos, sign := r.signed(8), r.signed(4), ""
		if seconds < 0 { // the nanoseconds count forwards
			seconds, nanos, sign = -seconds-(nanos+1e9-1)/1e9, (1e9-nanos)%1e9, "-"
		}
		return fmt.Sprintf("%sPT%d%sS", sign, seconds, fraction(nanos))
	case serInstant:
		return time.Unix(r.signed(8), r.signed(4)).UTC().Format(time.RFC3339Nano)
	case serDate:
		return fmt.Sprintf("%04d-%02d-%02d", r.signed(4), r.byte(), r.byte())
	case serTime:
		return javaClock(r)
	case serDateTime:
		return javaTime(r, serDate) + "T" + javaClock(r)
	case serZonedDateTime:
		text := javaTime(r, serOffsetDateTime)
		if r.byte() == serZoneRegion {
			return text + "[" + r.utf(2) + "]"
		}
		javaTime(r, serZoneOffset)
		return text
	case serZoneRegion:
		return r.utf(2)
	case serZoneOffset:
		if quarters := r.signed(1); quarters != 127 {
			return zoneOffset(quarters * 900)
		}
		return zoneOffset(r.signed(4))
	case serOffsetTime:
		return javaClock(r) + javaTime(r, serZoneOffset)
	case serOffsetDateTime:
		return javaTime(r, serDateTime) + javaTime(r, serZoneOffset)
	case serYear:
		return fmt.Sprintf("%04d", r.signed(4))
	case serYearMonth:
		return fmt.Sprintf("%04d-%02d", r.signed(4), r.byte())
	case serMonthDay:
		return fmt.Sprintf("--%02d-%02d", r.byte(), r.byte())
	case serPeriod:
		return fmt.Sprintf("P%dY%dM%dD", r.signed(4), r.signed(4), r.signed(4))
	}
	r.unexpected(kind)
	return ""
}

// javaClock reads a time of day. A part whose bits are flipped is the last that is not zero.
func javaClock(r *reader) string {
	var parts [3]int64
	for i := range parts {
		if parts[i] = r.signed(1); parts[i] < 0 {
			parts[i] = ^parts[i]
			return clock(parts[0], parts[1], parts[2], 0)
		}
	}
	return clock(parts[0], parts[1], parts[2], r.signed(4))
}

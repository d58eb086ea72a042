package decode

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// schemas keeps each .proto file compiled until it changes.
var schemas struct {
	sync.Mutex
	byPath map[string]schema
}

type schema struct {
	modified time.Time
	messages []protoreflect.MessageDescriptor
}

func compile(path string) ([]protoreflect.MessageDescriptor, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	schemas.Lock()
	defer schemas.Unlock()
	if known, found := schemas.byPath[path]; found && known.modified.Equal(info.ModTime()) {
		return known.messages, nil
	}
	// Imports are named from a project's root, which is the file's folder or one above it.
	folders := []string{filepath.Dir(path)}
	for last := folders[0]; filepath.Dir(last) != last; last = filepath.Dir(last) {
		folders = append(folders, filepath.Dir(last))
	}
	resolver := protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: folders})
	files, err := (&protocompile.Compiler{Resolver: resolver}).Compile(context.Background(), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	if schemas.byPath == nil {
		schemas.byPath = map[string]schema{}
	}
	schemas.byPath[path] = schema{info.ModTime(), messagesIn(files[0].Messages())}
	return schemas.byPath[path].messages, nil
}

func messagesIn(declared protoreflect.MessageDescriptors) (all []protoreflect.MessageDescriptor) {
	for i := range declared.Len() {
		if message := declared.Get(i); !message.IsMapEntry() {
			all = append(append(all, message), messagesIn(message.Messages())...)
		}
	}
	return all
}

// Messages lists the full names of the messages in a .proto file.
func Messages(path string) ([]string, error) {
	messages, err := compile(path)
	names := make([]string, len(messages))
	for i, message := range messages {
		names[i] = string(message.FullName())
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s declares no message", filepath.Base(path))
	}
	return names, err
}

// findMessage takes a full or a short name, or none for a file with one message.
func findMessage(path, name string) (protoreflect.MessageDescriptor, error) {
	messages, err := compile(path)
	if err != nil {
		return nil, err
	}
	var found []protoreflect.MessageDescriptor
	for _, message := range messages {
		if string(message.FullName()) == name {
			return message, nil
		} else if name == "" || string(message.Name()) == name {
			found = append(found, message)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	names, _ := Messages(path)
	return nil, fmt.Errorf("name one of the messages of %s: %s", filepath.Base(path), strings.Join(names, ", "))
}

func parseMessage(r *reader, descriptor protoreflect.MessageDescriptor) *node {
	// A field takes two bytes or more. Where they could be too many, they are counted before the library allocates them.
	if len(r.data) > 2*maxParts {
		parseProtobuf(r)
		if !r.ok() {
			return r.null()
		}
		r.at, r.parts = 0, 0
	}
	message := dynamicpb.NewMessage(descriptor)
	options := proto.UnmarshalOptions{RecursionLimit: MaxDepth, AllowPartial: true}
	if err := options.Unmarshal([]byte(r.data), message); err != nil {
		parseProtobuf(r) // tells the offset of damage, which the library does not
		return r.failAt(0, "it is no %s: %v", descriptor.FullName(), err)
	}
	r.rest()
	return r.message(message)
}

// message also writes the fields that hold their default, as the wire leaves them out.
func (r *reader) message(message protoreflect.Message) *node {
	descriptor := message.Descriptor()
	fields := descriptor.Fields()
	if descriptor.FullName() == "google.protobuf.Timestamp" && fields.Len() == 2 &&
		fields.Get(0).Kind() == protoreflect.Int64Kind && fields.Get(1).Kind() == protoreflect.Int32Kind {
		return r.time(time.Unix(message.Get(fields.Get(0)).Int(), message.Get(fields.Get(1)).Int()).UTC())
	}
	if descriptor.ParentFile().Path() == "google/protobuf/wrappers.proto" && fields.Len() == 1 {
		return r.field(fields.Get(0), message.Get(fields.Get(0)))
	}
	object := r.object(string(descriptor.FullName()))
	for i := 0; i < fields.Len() && r.spend(1); i++ {
		if field := fields.Get(i); message.Has(field) || !field.HasPresence() {
			r.set(object, string(field.Name()), r.field(field, message.Get(field)))
		}
	}
	if unknown := message.GetUnknown(); len(unknown) > 0 {
		object.add(r.within(string(unknown), parseProtobuf).items...)
	}
	return object
}

func (r *reader) field(field protoreflect.FieldDescriptor, value protoreflect.Value) *node {
	switch {
	case field.IsList():
		list := r.list()
		for i := 0; i < value.List().Len() && r.spend(1); i++ {
			list.add(r.single(field, value.List().Get(i)))
		}
		return list
	case field.IsMap():
		var keys []protoreflect.MapKey
		for key := range value.Map().Range {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return cmp.Compare(a.String(), b.String()) })
		object := r.object("")
		for _, key := range keys {
			r.set(object, key.String(), r.single(field.MapValue(), value.Map().Get(key)))
		}
		return object
	}
	return r.single(field, value)
}

func (r *reader) single(field protoreflect.FieldDescriptor, value protoreflect.Value) *node {
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return r.message(value.Message())
	case protoreflect.EnumKind:
		if constant := field.Enum().Values().ByNumber(value.Enum()); constant != nil {
			return r.text(string(constant.Name()))
		}
	case protoreflect.StringKind:
		return r.text(value.String())
	case protoreflect.BytesKind:
		return r.text(string(value.Bytes()))
	case protoreflect.FloatKind:
		return r.float(value.Float(), 32)
	case protoreflect.DoubleKind:
		return r.float(value.Float(), 64)
	}
	return r.node(literalKind, value.String()) // a whole number or a boolean
}

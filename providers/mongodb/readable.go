package mongodb

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const dateLayout = `{"$date":"2006-01-02T15:04:05.999Z"}`

// opaque matches how the driver writes a UUID, and a date before 1970. Within a string the quotes would be escaped.
var opaque = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`\{"\$binary":\{"base64":"([^"]{24})","subType":"04"\}\}|\{"\$date":\{"\$numberLong":"(-\d+)"\}\}`)
})

// readable writes those in the forms of Extended JSON that people can read, and that a command takes too.
func readable(text string) string {
	if !strings.Contains(text, `"subType":"04"`) && !strings.Contains(text, `{"$date":{`) {
		return text
	}
	return opaque().ReplaceAllStringFunc(text, func(match string) string {
		parts := opaque().FindStringSubmatch(match)
		if id, _ := base64.StdEncoding.DecodeString(parts[1]); len(id) == 16 {
			return fmt.Sprintf(`{"$uuid":"%x-%x-%x-%x-%x"}`, id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
		if millis, err := strconv.ParseInt(parts[2], 10, 64); err == nil && time.UnixMilli(millis).UTC().Year() >= 1 {
			return time.UnixMilli(millis).UTC().Format(dateLayout)
		}
		return match
	})
}

package connfile

import (
	"errors"
	"image/color"
	"net"
	"strconv"
	"strings"

	"keyplan/providers"
)

const notVerified = "It does not verify the server's certificate, as before."

// number is a port or a database, which a web form may have stored as text.
type number int

func (n *number) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `" `)
	if text == "" || text == "null" {
		return nil
	}
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return errors.New("a port or a database in it is not a number")
	}
	*n = number(value)
	return nil
}

// database is "" for the default one.
func (n number) database() string { return strings.TrimPrefix(strconv.Itoa(int(n)), "0") }

// sshHost leaves the usual port out, so that an alias from ~/.ssh/config keeps its own.
func sshHost(host string, port number) string {
	if port == 0 || port == 22 {
		return host
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// throughSentinel makes the address and the sign-in so far those of a sentinel, as all three programs do.
func throughSentinel(config *providers.Config, master, user, password string) {
	config.Sentinel = &providers.Sentinel{Master: master, User: config.User}
	config.User, config.Secrets.Sentinel, config.Secrets.Password = user, config.Secrets.Password, password
}

// separatorOf is "" for the colon.
func separatorOf(separator string) string {
	if separator == ":" {
		return ""
	}
	return separator
}

var colours = []struct {
	name string
	rgb  uint32
}{{"red", 0xf05050}, {"amber", 0xf5b433}, {"green", 0x50c860}, {"blue", 0x3490f0}, {"purple", 0xb070d0}}

// colourOf names the window's colour that is nearest in hue to #rrggbb, or is "".
func colourOf(hex string) (name string) {
	rgb, err := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 24)
	if err != nil {
		return ""
	}
	chroma := func(rgb uint32) (int, int) {
		_, blue, red := color.RGBToYCbCr(uint8(rgb>>16), uint8(rgb>>8), uint8(rgb))
		return int(blue), int(red)
	}
	blue, red := chroma(uint32(rgb))
	nearest := 0
	for _, colour := range colours {
		b, r := chroma(colour.rgb)
		if distance := (b-blue)*(b-blue) + (r-red)*(r-red); name == "" || distance < nearest {
			name, nearest = colour.name, distance
		}
	}
	return name
}

package view

import (
	"fmt"
	"image"
	_ "image/gif" // each registers its format
	_ "image/jpeg"
	_ "image/png"
	"strings"

	_ "golang.org/x/image/webp"
)

// maxPixels bounds the memory that a small, well compressed image can take.
const maxPixels = 16_000_000

// readImage returns an image if it can be shown, and a sentence if the value resembles one.
func readImage(value string) (picture image.Image, about string) {
	config, format, err := image.DecodeConfig(strings.NewReader(value))
	if err != nil {
		return nil, ""
	}
	about = fmt.Sprintf("A %s image of %d × %d pixels", strings.ToUpper(format), config.Width, config.Height)
	if int64(config.Width)*int64(config.Height) > maxPixels {
		return nil, about + ", too large to show."
	}
	if picture, _, err = image.Decode(strings.NewReader(value)); err != nil {
		return nil, fmt.Sprintf("%s, but cut or damaged: %v.", about, err)
	}
	return picture, about + "."
}

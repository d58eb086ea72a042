package viewer

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
)

// newPicture shows an image at its own size, or smaller where that does not fit.
func newPicture(picture image.Image) fyne.CanvasObject {
	size := picture.Bounds().Size()
	return container.New(pictureLayout{float32(size.X), float32(size.Y)}, canvas.NewImageFromImage(picture))
}

type pictureLayout struct{ width, height float32 }

func (pictureLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (l pictureLayout) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	scale := min(1, room.Width/l.width, room.Height/l.height)
	objects[0].Resize(fyne.NewSize(l.width*scale, l.height*scale))
}

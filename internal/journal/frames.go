package journal

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/s2"
	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/crypto/nacl/box"
)

// A file starts with the magic, a byte for the version, the public key that it is for,
// and a random file key in a NaCl sealed box. Frames follow: the payload's length in four
// bytes, a kind, an attempt's number in four bytes, and the payload. That is compressed
// with S2 and sealed with ChaCha20-Poly1305, with its offset as the nonce and those nine
// bytes as additional data. Numbers are big-endian. Frames are sealed one by one so that
// each can be on the disk before its keys change.
const (
	magic   = "keyplan-journal\n"
	version = 1

	preambleSize    = len(magic) + 1 + len(publicKey{}) + chacha20poly1305.KeySize + box.AnonymousOverhead
	frameHeaderSize = 9
)

// The kinds of frame.
const (
	// frameHeader is the first, a [Header] in JSON.
	frameHeader = 'H'
	// frameImages has before-images of an attempt, and framePlan the keys that it is about to write.
	frameImages = 'I'
	framePlan   = 'P'
	// frameCommit or frameAbort follows, unless the outcome is unknown. A commit has what a statement left.
	frameCommit = 'C'
	frameAbort  = 'A'
	// frameResults has what later statements left in keys that an attempt has the image of.
	frameResults = 'R'
	// frameEnd is the last, unless Keyplan crashed. It counts the changed keys in eight bytes.
	frameEnd = 'E'
)

// endSize is the size of the last frame, in which S2 adds two bytes.
const endSize = frameHeaderSize + 8 + 2 + chacha20poly1305.Overhead

var (
	errForeign  = errors.New("is not a journal file")
	errNewer    = errors.New("comes from a newer Keyplan")
	errOtherKey = errors.New("is under another key, or the keyring is locked")
	errDamaged  = errors.New("is damaged")
)

func nonceAt(offset int64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 4, chacha20poly1305.NonceSize), uint64(offset))
}

// frameWriter appends frames. It is safe for concurrent use, and stays failed after an error.
type frameWriter struct {
	file *os.File
	aead cipher.AEAD

	mu     sync.Mutex
	size   int64
	failed error

	syncing sync.Mutex
	synced  int64
}

// createFile also returns the file key.
func createFile(path string, recipient publicKey) (*frameWriter, []byte, error) {
	key := make([]byte, chacha20poly1305.KeySize)
	rand.Read(key)
	preamble, err := box.SealAnonymous(append(append([]byte(magic), version), recipient[:]...), key, &recipient, nil)
	if err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, nil, err
	}
	w := &frameWriter{file: file, size: int64(len(preamble))}
	w.aead, _ = chacha20poly1305.New(key) // the key has the right size
	_, w.failed = file.Write(preamble)
	return w, key, nil
}

// append returns the size of the file with the frame.
func (w *frameWriter) append(kind byte, attempt uint32, payload []byte) (int64, error) {
	frame := make([]byte, frameHeaderSize+s2.MaxEncodedLen(len(payload))+w.aead.Overhead())
	packed := s2.Encode(frame[frameHeaderSize:], payload)
	header := binary.BigEndian.AppendUint32(frame[:0], uint32(len(packed)+w.aead.Overhead()))
	header = binary.BigEndian.AppendUint32(append(header, kind), attempt)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failed == nil {
		sealed := w.aead.Seal(packed[:0], nonceAt(w.size), packed, header)
		frame = frame[:frameHeaderSize+len(sealed)]
		_, w.failed = w.file.Write(frame)
		w.size += int64(len(frame))
	}
	return w.size, w.failed
}

// sync returns when the first size bytes are on the disk. Callers that wait share one fsync.
// The folder gets none: the usual file systems store a new file's name with its first fsync.
func (w *frameWriter) sync(size int64) error {
	w.syncing.Lock()
	defer w.syncing.Unlock()
	if w.synced >= size {
		return nil
	}
	w.mu.Lock()
	written, err := w.size, w.failed
	w.mu.Unlock()
	if err == nil {
		err = w.file.Sync()
	}
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.failed = err
		return err
	}
	w.synced = written
	return nil
}

// frame is where a frame lies, and what it is.
type frame struct {
	offset  int64
	length  uint32
	kind    byte
	attempt uint32
}

func (f frame) end() int64 { return f.offset + frameHeaderSize + int64(f.length) }

// frameReader reads the frames of one file.
type frameReader struct {
	file *os.File
	size int64
	aead cipher.AEAD
}

func readPreamble(file io.Reader) (recipient publicKey, sealedKey []byte, err error) {
	preamble := make([]byte, preambleSize)
	n, _ := io.ReadFull(file, preamble)
	switch {
	case string(preamble[:len(magic)]) != magic:
		return recipient, nil, errForeign
	case preamble[len(magic)] > version:
		return recipient, nil, errNewer
	case n < preambleSize || preamble[len(magic)] != version:
		return recipient, nil, errDamaged
	}
	rest := preamble[len(magic)+1:]
	return publicKey(rest), rest[len(recipient):], nil
}

func recipientOf(path string) (publicKey, error) {
	file, err := os.Open(path)
	if err != nil {
		return publicKey{}, err
	}
	defer file.Close()
	recipient, _, err := readPreamble(file)
	return recipient, err
}

// frameAt fails with [io.ErrUnexpectedEOF] if the file ends inside the frame.
func (r *frameReader) frameAt(offset int64) (frame, error) {
	var header [frameHeaderSize]byte
	if offset < int64(preambleSize) || offset+frameHeaderSize > r.size {
		return frame{}, io.ErrUnexpectedEOF
	}
	if _, err := r.file.ReadAt(header[:], offset); err != nil {
		return frame{}, err
	}
	f := frame{offset, binary.BigEndian.Uint32(header[:]), header[4], binary.BigEndian.Uint32(header[5:])}
	if f.end() > r.size {
		return f, io.ErrUnexpectedEOF
	}
	return f, nil
}

func (r *frameReader) payload(f frame) ([]byte, error) {
	data := make([]byte, f.end()-f.offset)
	if _, err := r.file.ReadAt(data, f.offset); err != nil {
		return nil, err
	}
	header, sealed := data[:frameHeaderSize], data[frameHeaderSize:]
	packed, err := r.aead.Open(sealed[:0], nonceAt(f.offset), sealed, header)
	if err == nil {
		data, err = s2.Decode(nil, packed)
	}
	if err != nil {
		return nil, errDamaged
	}
	return data, nil
}

package chain

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"sort"

	"golang.org/x/text/transform"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// decode returns r's text as UTF-8 and, if r can be read again, that text by offset.
func decode(r io.Reader) (io.Reader, io.ReaderAt, error) {
	var again io.ReaderAt
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil {
			again = io.NewSectionReader(file, start, math.MaxInt64-start)
		}
	}
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, err := buffered.Peek(3)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	// With no room for output, the decoder takes only the byte-order mark. Without one there is
	// nothing to convert, and passing through it would copy every byte twice.
	_, markLength, _ := jsonfile.Decoder().Transform(nil, start, false)
	if markLength == 0 {
		return buffered, again, nil
	}
	c := &converted{Transformer: jsonfile.Decoder(), source: again, byteOrderMark: bytes.Clone(start[:markLength]), marks: []mark{{}}}
	if again != nil {
		again = c
	}
	return transform.NewReader(buffered, c), again, nil
}

// converted is the text of a file that needs conversion. On the first pass it notes where
// conversion can resume, so that reading an entry again does not convert all that precedes it.
type converted struct {
	transform.Transformer
	source        io.ReaderAt
	byteOrderMark []byte
	marks         []mark
	at            mark
}

// A mark is one place, as an offset in the file and in its text.
type mark struct{ source, text int64 }

func (c *converted) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const markEvery = 64 << 10
	nDst, nSrc, err = c.Transformer.Transform(dst, src, atEOF)
	c.at = mark{c.at.source + int64(nSrc), c.at.text + int64(nDst)}
	if c.at.text-c.marks[len(c.marks)-1].text >= markEvery {
		c.marks = append(c.marks, c.at)
	}
	return nDst, nSrc, err
}

func (c *converted) ReadAt(p []byte, offset int64) (int, error) {
	from := c.marks[sort.Search(len(c.marks), func(i int) bool { return c.marks[i].text > offset })-1]
	source := max(from.source, int64(len(c.byteOrderMark)))
	text := jsonfile.Text(io.MultiReader(bytes.NewReader(c.byteOrderMark), io.NewSectionReader(c.source, source, math.MaxInt64-source)))
	if _, err := io.CopyN(io.Discard, text, offset-from.text); err != nil {
		return 0, err
	}
	return io.ReadFull(text, p)
}

package blob

import (
	"bytes"
	"io"
	"sync"
)

const (
	maxCached    = 64 << 10 // bytes of one content
	maxCachedSum = 16 << 20
)

// Cache is a Source that keeps the small contents that it has given, up to a
// limit, so that reviewing a file and then writing it unpacks it once.
type Cache struct {
	Source Source

	mu   sync.Mutex
	kept map[ID][]byte
	size int
}

// Open implements Source.
func (c *Cache) Open(id ID) (io.ReadCloser, error) {
	c.mu.Lock()
	data, ok := c.kept[id]
	full := c.size >= maxCachedSum
	c.mu.Unlock()
	if ok {
		return io.NopCloser(bytes.NewReader(data)), nil
	}
	r, err := c.Source.Open(id)
	if err != nil || full {
		return r, err
	}
	var head bytes.Buffer
	if _, err := Copy(&head, io.LimitReader(r, maxCached+1)); err != nil {
		r.Close()
		return nil, err
	}
	if head.Len() <= maxCached {
		c.keep(id, head.Bytes())
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head.Bytes()), r), r}, nil
}

func (c *Cache) keep(id ID, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept == nil {
		c.kept = map[ID][]byte{}
	}
	c.kept[id] = data
	c.size += cap(data)
}

package render

import (
	"sync"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// bodies decodes each manifest once. The environments of a repo have most of their bytes in common.
type bodies struct {
	mu     sync.Mutex
	byJSON map[string]kube.Fields
}

func (b *bodies) decode(encoded []byte) (kube.Fields, error) {
	b.mu.Lock()
	body, known := b.byJSON[string(encoded)]
	b.mu.Unlock()
	if known {
		return body, nil
	}
	// The key costs no memory, since the body's strings are parts of it.
	text := string(encoded)
	body, err := manifest.DecodeCompact(text)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byJSON == nil {
		b.byJSON = map[string]kube.Fields{}
	}
	b.byJSON[text] = body
	return body, nil
}

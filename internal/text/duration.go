package text

import (
	"strings"
	"time"
)

// Duration words a duration as people do: 40s, 5m10s, 15m, 1h.
func Duration(d time.Duration) string {
	words := d.Round(time.Second).String()
	if strings.HasSuffix(words, "m0s") {
		words = strings.TrimSuffix(words, "0s")
	}
	if strings.HasSuffix(words, "h0m") {
		words = strings.TrimSuffix(words, "0m")
	}
	return words
}

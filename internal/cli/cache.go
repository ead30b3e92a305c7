package cli

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
)

// userCacheKey finds Process.UserCache in a command's context.
type userCacheKey struct{}

// renderCacheIsOff lets a hook or a container switch the cache off without a flag.
func renderCacheIsOff() bool {
	off, _ := strconv.ParseBool(os.Getenv("SYNCMEND_NO_RENDER_CACHE"))
	return off
}

// renderCache returns the folder that keeps renders, or "".
func renderCache(ctx context.Context, cacheDir string) string {
	userCache, _ := ctx.Value(userCacheKey{}).(string)
	switch {
	case renderCacheIsOff():
		return ""
	case cacheDir == "" && userCache != "":
		return filepath.Join(userCache, "syncmend")
	}
	return cacheDir
}

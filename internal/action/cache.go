package action

import "path/filepath"

// keepRenders lets the scans of one job share their renders, in a folder that the runner empties afterwards. A pull
// request from a fork can read the runner's cache, so the input's folder gets only the renders that hold no secret.
func (j *job) keepRenders() {
	folder := j.inputs.renderCache
	if folder == "off" {
		return
	}
	if temp := j.Getenv("RUNNER_TEMP"); temp != "" {
		j.engine.RenderCache = filepath.Join(temp, "syncmend-private")
	}
	if folder != "" && !filepath.IsAbs(folder) {
		folder = filepath.Join(j.Getenv("GITHUB_WORKSPACE"), folder)
	}
	j.engine.SharedRenderCache = folder
}

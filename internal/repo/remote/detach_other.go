//go:build !unix

package remote

import (
	"os"
	"os/exec"
	"slices"
)

// detach keeps ssh from prompting, unless the user has chosen how ssh is run.
func detach(cmd *exec.Cmd) {
	if os.Getenv("GIT_SSH_COMMAND") == "" && os.Getenv("GIT_SSH") == "" {
		cmd.Env = append(slices.Clip(cmd.Env), "GIT_SSH_COMMAND=ssh -o BatchMode=yes")
	}
}

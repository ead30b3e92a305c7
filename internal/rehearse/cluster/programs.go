package cluster

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Programs holds the path of each program, by the names that ProgramNames lists.
type Programs map[string]string

// InstallCommand installs all the programs. Their folder is outside the repo, so that no scan reads it.
const InstallCommand = "micromamba create --yes --prefix ~/syncmend-tools --channel conda-forge argocd-cli=3.4.3 " +
	"kubernetes-server=1.34.3 etcd valkey-server kubernetes-helm=3.19.0 kustomize=5.8.1 git"

// ProgramNames lists what a cluster runs.
func ProgramNames() []string {
	return []string{
		"argocd", "kube-apiserver", "kube-controller-manager", "etcd", "valkey-server", "helm", "kustomize", "git",
	}
}

// MissingProgramsError names the programs that were not found.
type MissingProgramsError struct {
	Names []string
	// Dir is the folder that was searched. It is empty for PATH.
	Dir string
}

func (e *MissingProgramsError) Error() string {
	where := "on PATH"
	if e.Dir != "" {
		where = "in " + e.Dir
	}
	return fmt.Sprintf("a rehearsal needs programs that are not %s: %s. This installs them all:\n\n  %s\n\n"+
		"Then pass --tools ~/syncmend-tools/bin", where, strings.Join(e.Names, ", "), InstallCommand)
}

// FindPrograms looks in dir, or on PATH if dir is empty. git may always be on PATH, and Redis serves for Valkey.
func FindPrograms(dir string) (Programs, error) {
	folder := dir
	if dir != "" {
		var err error
		if folder, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	programs := Programs{}
	missing := &MissingProgramsError{Dir: dir}
	for _, name := range ProgramNames() {
		candidates := []string{filepath.Join(folder, name)}
		switch name {
		case "valkey-server":
			candidates = append(candidates, filepath.Join(folder, "redis-server"))
		case "git":
			candidates = append(candidates, name)
		}
		programs[name] = firstProgram(candidates)
		if programs[name] == "" {
			missing.Names = append(missing.Names, name)
		}
	}
	if len(missing.Names) > 0 {
		return nil, missing
	}
	return programs, nil
}

func firstProgram(candidates []string) string {
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}

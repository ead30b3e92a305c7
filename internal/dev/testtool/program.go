package testtool

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// program says how to recognise and install one program.
type program struct {
	// aliases are the other names of its file.
	aliases []string
	// versionArgs make it print a text that starts with version.
	versionArgs []string
	version     string
	conda       string
	debian      string
	// unpack is set for a Debian package whose installation would start a service.
	unpack bool
}

func describe(name string) program {
	helmVersion := []string{"version", "--short"}
	if version, ok := strings.CutPrefix(name, "argocd-"); ok {
		return program{
			aliases:     []string{"argocd"},
			versionArgs: []string{"version", "--client", "--short"},
			version:     "argocd: v" + version,
			conda:       "argocd-cli=" + version,
		}
	}
	switch name {
	case "helm":
		return program{versionArgs: helmVersion, version: "v4.", conda: "kubernetes-helm=4"}
	case "helm3":
		return program{aliases: []string{"helm"}, versionArgs: helmVersion, version: "v3.", conda: "kubernetes-helm=3"}
	case "kustomize":
		return program{conda: "kustomize=5.8.1"}
	case "golangci-lint":
		return program{conda: "golangci-lint=2.12.2"}
	case "actionlint", "etcd", "valkey-server":
		return program{conda: name}
	case "kube-apiserver", "kube-controller-manager":
		return program{conda: "kubernetes-server"}
	case "kubectl":
		return program{conda: "kubernetes-client"}
	case "postgres", "initdb", "pg_ctl", "psql":
		return program{conda: "postgresql"}
	case "chromium":
		return program{aliases: []string{"google-chrome", "chromium-browser"}, debian: "chromium"}
	case "alertmanager":
		// Debian's build reads its templates from /usr/share, so unpacking it elsewhere isn't enough.
		return program{aliases: []string{"prometheus-alertmanager"}, debian: "prometheus-alertmanager"}
	case "docker-registry":
		return program{debian: name, unpack: true}
	case "promtool":
		return program{debian: "prometheus", unpack: true}
	case "dot":
		return program{debian: "graphviz"}
	case "git", "make", "zip", "unzip", "curl":
		return program{debian: name}
	default:
		return program{}
	}
}

// Path returns the path of a program. It looks in the folder SYNCMEND_TEST_TOOLS, on PATH and where Debian puts it,
// and otherwise installs it into the user's cache folder. "helm" is Helm 4, and "helm3" is Helm 3. Argo CD is named
// with its version, as in "argocd-3.4.3".
func Path(t testing.TB, name string) string {
	t.Helper()
	wanted := describe(name)
	if path, ok := wanted.find(name, usualFolders()); ok {
		return path
	}
	dir, err := wanted.install()
	if err != nil {
		Unavailable(t, name, err)
	}
	path, ok := wanted.find(name, []string{filepath.Join(dir, "bin"), filepath.Join(dir, "usr", "bin")})
	if !ok {
		Unavailable(t, name, errors.New("its package was installed, but doesn't hold it"))
	}
	return path
}

// NPM returns the folder of an npm package, given as name@version, with its dependencies installed beside it.
func NPM(t testing.TB, spec string) string {
	t.Helper()
	dir, err := once("npm-"+folderName(spec), func(dir string) error {
		return run(dir, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", spec)
	})
	if err != nil {
		Unavailable(t, spec, err)
	}
	name := spec
	if at := strings.LastIndex(spec, "@"); at > 0 {
		name = spec[:at]
	}
	return filepath.Join(dir, "node_modules", filepath.FromSlash(name))
}

func usualFolders() []string {
	postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	return slices.Concat(filepath.SplitList(os.Getenv("SYNCMEND_TEST_TOOLS")), filepath.SplitList(os.Getenv("PATH")),
		postgres)
}

func (p program) find(name string, folders []string) (string, bool) {
	for _, file := range append([]string{name}, p.aliases...) {
		for _, folder := range folders {
			if path, err := exec.LookPath(filepath.Join(folder, file)); err == nil && p.hasVersion(path) {
				return path, true
			}
		}
	}
	return "", false
}

func (p program) hasVersion(path string) bool {
	if p.version == "" {
		return true
	}
	out, err := exec.Command(path, p.versionArgs...).Output()
	return err == nil && strings.HasPrefix(string(out), p.version)
}

// install returns the folder under which the program's package lies.
func (p program) install() (string, error) {
	switch {
	case p.conda != "":
		return once("conda-"+folderName(p.conda), func(dir string) error {
			return run(filepath.Dir(dir), "micromamba", "create", "--yes", "--prefix", dir, "--channel", "conda-forge", p.conda)
		})
	case p.unpack:
		return once("debian-"+p.debian, func(dir string) error { return unpackDebian(dir, p.debian) })
	case p.debian != "" && os.Geteuid() == 0:
		return "/", aptGet("/", "install", "--yes", "--no-install-recommends", p.debian)
	default:
		return "", errors.New("install it, and put it on PATH or in the folder SYNCMEND_TEST_TOOLS")
	}
}

func unpackDebian(dir, name string) error {
	if err := aptGet(dir, "download", name); err != nil {
		return err
	}
	return run(dir, "sh", "-c", "dpkg --extract ./*.deb . && rm ./*.deb")
}

// aptGet updates the package lists only if it must, since that needs root and takes a while.
func aptGet(dir string, args ...string) error {
	command := append([]string{"apt-get", "-o", "DPkg::Lock::Timeout=300"}, args...)
	err := run(dir, command...)
	if err == nil || os.Geteuid() != 0 {
		return err
	}
	// Another test may be updating the lists too, so only the second attempt decides.
	updateErr := run(dir, "apt-get", "update")
	if err := run(dir, command...); err != nil {
		return errors.Join(err, updateErr)
	}
	return nil
}

func folderName(spec string) string {
	return strings.Trim(regexp.MustCompile(`[^\w.]+`).ReplaceAllString(spec, "-"), "-")
}

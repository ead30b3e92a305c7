package kustomize

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

var gitHost = regexp.MustCompile(`(?i)^(?:(?:https?|ssh|file)://[^/]*/|[a-z][a-z0-9-]*@[^:/]+[:/]|github\.com[:/])`)

// parseRemote reads an entry that is a file's URL or a folder of a git repo, in the forms that Kustomize documents.
func parseRemote(entry string) (model.Remote, bool) {
	address, query, _ := strings.Cut(strings.TrimPrefix(entry, "git::"), "?")
	host := gitHost.FindString(address)
	if host == "" {
		return model.Remote{}, false
	}
	parameters, _ := url.ParseQuery(query)
	revision, rest := cmp.Or(parameters.Get("ref"), parameters.Get("version")), address[len(host):]
	repo, folder, explicit := splitRepo(rest)
	if job.IsURL(entry) && !explicit && !parameters.Has("ref") && isDownload(host, rest) {
		return model.Remote{URL: entry}, true
	}
	if strings.EqualFold(strings.TrimRight(host, ":/"), "github.com") {
		host = "https://github.com/"
	}
	return model.Remote{URL: host + repo, Path: path.Clean(strings.Trim(folder, "/")), Version: revision}, true
}

// isDownload guesses what Kustomize finds out by trying: whether a URL serves YAML, or is to be cloned.
func isDownload(host, rest string) bool {
	if slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(rest)) {
		return true
	}
	forges := []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}
	isForge := slices.ContainsFunc(forges, func(forge string) bool {
		return strings.HasSuffix(host, "//"+forge+"/")
	})
	return !isForge || strings.Contains(rest, "/releases/") || strings.Contains(rest, "/raw/")
}

// splitRepo cuts at a marker if there is one, and otherwise after an owner and a name.
func splitRepo(rest string) (repo, folder string, explicit bool) {
	if project, inner, found := strings.Cut(rest, "_git/"); found {
		name, folder, _ := strings.Cut(inner, "/")
		return project + "_git/" + name, folder, true
	}
	if repo, folder, found := strings.Cut(rest, "//"); found {
		return repo, folder, true
	}
	if repo, folder, found := strings.Cut(rest+"/", ".git/"); found {
		return repo + ".git", folder, true
	}
	segments := strings.SplitN(rest, "/", 3)
	if len(segments) < 3 {
		return rest, "", false
	}
	return segments[0] + "/" + segments[1], segments[2], false
}

func (u *unit) includeRemote(entry string, remote model.Remote, list *[]string) error {
	want := job.Want{Kind: job.WantRepo, URL: remote.URL, Version: remote.Version}
	if remote.Path == "" {
		want.Kind = job.WantFile
	}
	fetched, err := u.build.session.Fetch(want)
	if err != nil {
		u.addMissing(remote, u.mention(entry), err)
		return nil
	}
	name := job.Describe(remote)
	if want.Kind == job.WantFile {
		if err := u.addText(name, fetched.Data, model.Origin{Kind: model.FromManifest, Remote: name}); err != nil {
			return errors.New(err.Error()) // its place is no file of the repo
		}
		return nil
	}
	files, err := u.build.session.Open(job.Repo{Dir: fetched.Path, Remote: name}, nil)
	if err != nil {
		return err
	}
	if found, err := files.Find(remote.Path); err == nil && !found.IsDir {
		return u.includeFile(files, remote.Path)
	}
	return u.includeFolder(files, remote.Path, list)
}

// addMissing puts in the stand-ins for what wasn't fetched. They get their namespace from the build, as the real
// objects would.
func (u *unit) addMissing(remote model.Remote, at model.Location, cause error) {
	if remote.Path == "." {
		remote.Path = ""
	}
	missing := u.build.session.Missing(remote, at, cause)
	_, missing.Gaps[0].Remote.Namespace = u.namespaces()
	for _, object := range missing.Objects {
		u.addObject(object, nil)
	}
	u.build.out.Gaps = append(u.build.out.Gaps, missing.Gaps...)
	u.markIncomplete()
}

// read returns a file that the kustomization names, or a URL's content. The path is empty outside the repo.
func (u *unit) read(name string) (local string, data []byte, err error) {
	if u.files != nil && !job.IsURL(name) {
		if found, err := u.files.Find(path.Join(u.dir, name)); err == nil {
			u.checkRestrictor(name, found.Path)
		}
	}
	return u.readUnrestricted(name)
}

// readUnrestricted is read for a file that a plugin opens by itself.
func (u *unit) readUnrestricted(name string) (local string, data []byte, err error) {
	if job.IsURL(name) {
		fetched, err := u.build.session.Fetch(job.Want{Kind: job.WantFile, URL: name})
		if err != nil {
			return "", nil, &job.Unseen{Reason: name + " was not fetched: " + err.Error()}
		}
		return "", fetched.Data, nil
	}
	if u.files == nil || path.IsAbs(name) {
		return "", nil, job.ErrOutside
	}
	file, data, err := u.files.Read(path.Join(u.dir, name))
	return u.files.Local(file), data, err
}

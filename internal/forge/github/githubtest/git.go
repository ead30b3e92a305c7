package githubtest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func (s *Server) serveGit() {
	s.Handle("GET "+repoRoute+"/git/ref/{ref...}", getRef)
	s.Handle("POST "+repoRoute+"/git/refs", createRef)
	s.Handle("PATCH "+repoRoute+"/git/refs/{ref...}", updateRef)
	s.Handle("GET "+repoRoute+"/git/commits/{sha}", func(request *Request) Reply {
		return request.Repo.commitReply(http.StatusOK, request.PathValue("sha"))
	})
	s.Handle("POST "+repoRoute+"/git/commits", createCommit)
	s.Handle("GET "+repoRoute+"/git/trees/{sha}", func(request *Request) Reply {
		return request.Repo.treeReply(http.StatusOK, request.PathValue("sha"), request.URL.Query().Has("recursive"))
	})
	s.Handle("POST "+repoRoute+"/git/trees", createTree)
	s.Handle("GET "+repoRoute+"/git/blobs/{sha}", getBlob)
	s.Handle("POST "+repoRoute+"/git/blobs", createBlob)
	s.Handle("GET "+repoRoute+"/compare/{basehead}", compare)
}

func unprocessable(message string) Reply { return Refuse(http.StatusUnprocessableEntity, message) }

func refReply(status int, ref, sha string) Reply {
	return Reply{Status: status, Body: JSON{"ref": ref, "object": JSON{"type": "commit", "sha": sha}}}
}

func getRef(request *Request) Reply {
	ref := "refs/" + request.PathValue("ref")
	sha, err := request.Repo.run("", nil, "show-ref", "--verify", "--hash", ref)
	if err != nil {
		return notFound()
	}
	return refReply(http.StatusOK, ref, sha)
}

func createRef(request *Request) Reply {
	var body struct{ Ref, SHA string }
	switch repo := request.Repo; {
	case !request.Decode(&body) || !strings.HasPrefix(body.Ref, "refs/heads/"):
		return unprocessable("Invalid request.")
	case repo.Head(strings.TrimPrefix(body.Ref, "refs/heads/")) != "":
		return unprocessable("Reference already exists")
	case repo.rules.NoNewBranches:
		return unprocessable("Repository rule violations found\n\nCannot create ref due to creations being restricted.\n\n")
	}
	if _, err := request.Repo.run("", nil, "update-ref", body.Ref, body.SHA, ""); err != nil {
		return unprocessable("Reference update failed")
	}
	return refReply(http.StatusCreated, body.Ref, body.SHA)
}

func updateRef(request *Request) Reply {
	var body struct {
		SHA   string
		Force bool
	}
	repo, ref := request.Repo, "refs/"+request.PathValue("ref")
	old := repo.Head(strings.TrimPrefix(ref, "refs/heads/"))
	if !request.Decode(&body) || old == "" {
		return unprocessable("Reference does not exist")
	}
	if _, err := repo.run("", nil, "merge-base", "--is-ancestor", old, body.SHA); err != nil {
		if !body.Force {
			return unprocessable("Update is not a fast forward")
		}
		if repo.rules.NoForcePushes {
			return unprocessable("Repository rule violations found\n\nCannot force-push to this branch\n\n")
		}
	}
	if _, err := repo.run("", nil, "update-ref", ref, body.SHA, old); err != nil {
		return unprocessable("Object does not exist")
	}
	return refReply(http.StatusOK, ref, body.SHA)
}

func (r *Repo) commitReply(status int, sha string) Reply {
	out, err := r.run("", nil, "show", "--no-patch", "--format=%T%n%P%n%an%n%ae%n%B", sha+"^{commit}", "--")
	if err != nil {
		return notFound()
	}
	fields := strings.SplitN(out, "\n", 5)
	parents := []JSON{}
	for parent := range strings.FieldsSeq(fields[1]) {
		parents = append(parents, JSON{"sha": parent})
	}
	return Reply{Status: status, Body: JSON{
		"sha": sha, "tree": JSON{"sha": fields[0]}, "parents": parents, "message": strings.TrimRight(fields[4], "\n"),
		"author": JSON{"name": fields[2], "email": fields[3]},
	}}
}

func createCommit(request *Request) Reply {
	var body struct {
		Message, Tree string
		Parents       []string
	}
	if !request.Decode(&body) {
		return unprocessable("Invalid request.")
	}
	args := []string{"commit-tree", body.Tree}
	for _, parent := range body.Parents {
		args = append(args, "-p", parent)
	}
	author := []string{"GIT_AUTHOR_NAME=" + request.Login, "GIT_AUTHOR_EMAIL=1+" + request.Login + "@users.example"}
	sha, err := request.Repo.run(body.Message, author, args...)
	if err != nil {
		return unprocessable("Tree or parent SHA does not exist")
	}
	return request.Repo.commitReply(http.StatusCreated, sha)
}

func (r *Repo) treeReply(status int, sha string, recursive bool) Reply {
	args := []string{"ls-tree", "-z", "--long"}
	if recursive {
		args = append(args, "-r", "-t")
	}
	out, err := r.output("", nil, append(args, sha)...)
	if err != nil {
		return notFound()
	}
	entries := []JSON{}
	for line := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		info, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(info)
		entry := JSON{"path": name, "mode": fields[0], "type": fields[1], "sha": fields[2]}
		if size, err := strconv.Atoi(fields[3]); err == nil {
			entry["size"] = size
		}
		entries = append(entries, entry)
	}
	limit := r.server.TreeLimit
	cut := recursive && limit > 0 && len(entries) > limit
	if cut {
		entries = entries[:limit]
	}
	return Reply{Status: status, Body: JSON{"sha": sha, "tree": entries, "truncated": cut}}
}

func createTree(request *Request) Reply {
	var body struct {
		BaseTree string `json:"base_tree"`
		Tree     []treeEntry
	}
	if !request.Decode(&body) {
		return unprocessable("Invalid request.")
	}
	sha, err := request.Repo.writeTree(body.BaseTree, body.Tree)
	if err != nil {
		return unprocessable("Invalid tree info")
	}
	return request.Repo.treeReply(http.StatusCreated, sha, false)
}

type treeEntry struct {
	Path, Mode, SHA string
	Content         *string
}

func (r *Repo) writeTree(base string, entries []treeEntry) (string, error) {
	index := filepath.Join(r.Dir, "scratch-index")
	defer os.Remove(index)
	env := []string{"GIT_INDEX_FILE=" + index}
	if base != "" {
		if _, err := r.run("", env, "read-tree", base); err != nil {
			return "", err
		}
	}
	var changes strings.Builder
	for _, entry := range entries {
		if entry.Content != nil {
			var err error
			if entry.SHA, err = r.writeBlob(*entry.Content); err != nil {
				return "", err
			}
		} else if entry.SHA == "" {
			entry.Mode = "0"
			entry.SHA = strings.Repeat("0", 40)
		}
		fmt.Fprintf(&changes, "%s %s\t%s\x00", entry.Mode, entry.SHA, entry.Path)
	}
	if _, err := r.run(changes.String(), env, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return r.run("", env, "write-tree")
}

func (r *Repo) writeBlob(data string) (string, error) {
	return r.run(data, nil, "hash-object", "-w", "--stdin")
}

func getBlob(request *Request) Reply {
	sha := request.PathValue("sha")
	data, err := request.Repo.output("", nil, "cat-file", "blob", sha)
	if err != nil {
		return notFound()
	}
	return Reply{Status: http.StatusOK, Body: JSON{
		"sha":      sha,
		"size":     len(data),
		"encoding": "base64",
		"content":  base64.StdEncoding.EncodeToString([]byte(data)) + "\n",
	}}
}

func createBlob(request *Request) Reply {
	var body struct{ Content, Encoding string }
	if !request.Decode(&body) {
		return unprocessable("Invalid request.")
	}
	if body.Encoding == "base64" {
		data, err := base64.StdEncoding.DecodeString(body.Content)
		if err != nil {
			return unprocessable("Invalid request.")
		}
		body.Content = string(data)
	}
	sha, err := request.Repo.writeBlob(body.Content)
	request.Repo.check(err)
	return Reply{Status: http.StatusCreated, Body: JSON{"sha": sha}}
}

func compare(request *Request) Reply {
	base, head, _ := strings.Cut(request.PathValue("basehead"), "...")
	sha, err := request.Repo.run("", nil, "merge-base", base, head)
	if err != nil {
		return notFound()
	}
	return Reply{Status: http.StatusOK, Body: JSON{"merge_base_commit": JSON{"sha": sha}}}
}

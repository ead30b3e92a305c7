package engine

import (
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// addressKeys say which repo or cluster a Secret of Argo CD is for. Every Application repeats their values.
var addressKeys = []string{"url", "server", "name", "project", "namespaces"}

// secretValues collects what the rendered Secrets hold. It leaves out the names of apps, objects, namespaces and
// repos: a Secret often gives one as a host or a user, and reports print them anyway.
func secretValues(repo *model.Repo) redact.Known {
	names := map[string]bool{}
	secrets := map[*model.Object]bool{}
	note := func(objects []*model.Object) {
		for _, object := range objects {
			names[object.Name] = true
			names[object.Namespace] = true
			if object.Is("", "Secret") {
				secrets[object] = true
			}
		}
	}
	for _, world := range repo.Worlds {
		note(world.Bootstrap)
		for _, app := range world.Apps {
			names[app.Name] = true
			names[app.Namespace] = true
			for _, source := range app.Sources {
				names[source.RepoURL] = true
			}
			note(app.Objects)
		}
	}
	known := redact.Known{}
	for secret := range secrets {
		for _, value := range valuesOf(secret) {
			if !names[value] {
				known.Add(value)
			}
		}
	}
	return known
}

// valuesOf gives the values under data both as written and decoded, since a chart may take either.
func valuesOf(secret *model.Object) []string {
	var values []string
	for _, field := range []string{"data", "stringData"} {
		for key, value := range secret.Body.Map(field) {
			if secret.Label(appset.SecretTypeLabel) != "" && slices.Contains(addressKeys, key) {
				continue
			}
			written, _ := value.(string)
			if number, isNumber := value.(float64); isNumber {
				written = strconv.FormatFloat(number, 'f', -1, 64)
			}
			values = append(values, written)
			if decoded, err := base64.StdEncoding.DecodeString(written); field == "data" && err == nil {
				values = append(values, string(decoded))
			}
		}
	}
	return values
}

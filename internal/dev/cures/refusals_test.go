package cures

import (
	"strings"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

const (
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: fast\n"
	seedJob  = `apiVersion: batch/v1
kind: Job
metadata:
  name: seed
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: seed, image: example/seed:1}]
`
	boundClaim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  storageClassName: fast
`
	volume = `apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, storageClassName: fast, hostPath: {path: /data}}
`
	oldBudget = `apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata:
  name: main
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: main}}
`
	makesAHook = `(?s)hook: .?Sync.*BeforeHookCreation`
)

func hasFailed(text string) func(kube.Fields) bool {
	return func(app kube.Fields) bool { return app["operation"] == nil && argotest.Says(text)(app) }
}

func lacksAnObject(app kube.Fields) bool {
	return hasSynced(app) && app.String("status", "sync", "status") == "OutOfSync"
}

// refusals are the faults that fail a sync or a render, and the Job that removes itself.
func refusals() []row {
	web := workload("Deployment", "")
	withTier := strings.ReplaceAll(web, "{app: main}", "{app: main, tier: web}")
	withPort := strings.Replace(web, "main:1}", "main:1, env: [{name: PORT, value: 8080}]}", 1)
	claim := boundClaim + "  volumeName: disk\n"
	// With the same name as the app that has moved, it could have come from either place.
	mail := strings.ReplaceAll(web, "main", "mail")
	// An object that is deleted and made again has another uid.
	uidOf := func(resource kubeapi.Resource, namespace, name string) liveField {
		return liveField{resource, namespace, name, kube.Path{"metadata", "uid"}}
	}
	return []row{
		{
			app: "edited-job", files: files{"job.yaml": seedJob, "settings.yaml": settings},
			broken: files{"job.yaml": strings.Replace(seedJob, "seed:1", "seed:2", 1), "settings.yaml": settings},
			prunes: true, // or else the Job that is left over starts no sync
			shows:  hasFailed("field is immutable"), says: `Job seed was edited`, adds: makesAHook,
		},
		{
			app:   "expired-job",
			files: files{"job.yaml": seedJob + "  ttlSecondsAfterFinished: 2\n", "settings.yaml": settings},
			shows: lacksAnObject, says: `ttlSecondsAfterFinished`, adds: makesAHook,
		},
		{
			app: "selector", files: files{"web.yaml": web}, broken: files{"web.yaml": withTier},
			shows: hasFailed("field is immutable"), kept: uidOf(kubeapi.Deployments, "selector", "main").read,
			says: `spec.selector`, adds: `\+ +selector: \{matchLabels: \{app: main\}\}`,
		},
		{
			app: "claim", files: files{"claim.yaml": claim},
			broken: files{"claim.yaml": strings.Replace(claim, "  storageClassName: fast\n", "", 1)},
			given:  volume,
			shows:  hasFailed("spec is immutable"), kept: uidOf(kubeapi.Claims, "claim", "data").read,
			says: `storageClassName`, adds: `\+ +storageClassName: fast`,
		},
		{
			app: "removed-api", files: files{"budget.yaml": oldBudget},
			shows: hasFailed("could not find"), says: `policy/v1beta1`, adds: `\+apiVersion: policy/v1\n`,
		},
		{
			app: "unquoted", files: files{"web.yaml": withPort},
			shows: hasFailed("of type string"), says: `PORT`, adds: `value: "8080"`,
		},
		{
			app: "moved", files: files{"web.yaml": web, "settings.yaml": settings},
			broken: files{"/teams/moved/web.yaml": web, "/teams/moved/settings.yaml": settings},
			shows:  argotest.Says("app path does not exist"), kept: uidOf(kubeapi.Deployments, "moved", "main").read,
			says: `the repo doesn't have`, adds: `\+ +path: teams/moved`,
		},
		{
			app: "renamed", files: files{"kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": mail},
			broken: files{"kustomization.yaml": "resources: [a.yaml]\n", "web.yaml": mail},
			shows:  argotest.Says("no such file"), kept: uidOf(kubeapi.Deployments, "renamed", "mail").read,
			says: `a.yaml`, adds: `\+resources: \[web.yaml\]`,
		},
	}
}

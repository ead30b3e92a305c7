package evidence

import (
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const (
	adviceWrongVersion = "The cluster doesn't serve this apiVersion. " +
		"Change the manifest to a version that it serves, or upgrade what provides the kind."
	adviceDeletion = "An object is being deleted and a finalizer holds it. " +
		"Find the controller that owns the finalizer and get it running; " +
		"removing the finalizer by hand can orphan what it guards."
	advicePrune = "Live objects are no longer in Git, and deleting them is a person's decision. " +
		"Review them, then sync with --prune or put their manifests back."
	adviceWebhookTimeout = "The API server's call to the webhook timed out, which order doesn't cause. " +
		"Check firewalls and network policies between the control plane and the webhook's pods."
	adviceImage  = "The image can't be pulled. Check its name and tag, and the node's access to the registry."
	adviceManual = "Automated sync is off for this app, so it stays as it is until someone runs `argocd app " +
		"sync`."

	// webhookFailure is what follows the name of a webhook: its Service, and why the call failed.
	webhookFailure = `(?:{any}Post "?https://(?P<NAME>[a-z0-9-]+)\.{NS}\.svc\b)?{any}(?:` +
		`no endpoints available for service(?: "{NAME}")?|service "{NAME}" not found|` +
		`connection refused|connect: operation not permitted|` +
		`no route to host|x509: certificate signed by unknown authority|` +
		`(?P<timeout>context deadline exceeded|i/o timeout|Client\.Timeout exceeded))`
)

// lookalikes come first, because each can hold or resemble the text of a later message that would mislead.
func lookalikes() []message {
	return []message{{
		sign: model.SignNotOrdering, topic: "apply-migration",
		wordings: []string{`[Ff]ailed to perform client-side apply migration{any}Too long.*`},
		advice: "This is a bug in Argo CD 3.3.0 and 3.3.1, and server-side apply is already in use. " +
			"Upgrade to 3.3.2 or later.",
	}, {
		sign: model.SignNotOrdering, topic: "too-large",
		wordings: []string{
			`(?:{object} is invalid: \S+ )?Too long: [a-z\s]+1048576 bytes`,
			`etcdserver: request is too large`,
			`Request entity too large`,
		},
		advice: "The object is larger than the API server stores, however it is applied. " +
			"Split it, or move its content out of the cluster.",
	}, {
		sign: model.SignUnquotedWave, topic: "unquoted-wave",
		wordings: []string{
			`.*contains non-string (?:value|key) in the map under key "argocd\.argoproj\.io/sync-wave".*`,
		},
		advice: "An annotation must be a string. Put quotes around the wave's number.",
	}, {
		sign: model.SignNotOrdering, topic: "unquoted-value",
		wordings: []string{
			`.*contains non-string (?:value|key) in the map.*`,
			`.*cannot unmarshal (?:number|bool) into Go struct field \S*(?:annotations|labels) of type string.*`,
		},
		advice: "A label or annotation is a YAML number or boolean. Put quotes around its value; " +
			"in a Helm template, add `| quote`.",
	}, {
		// An image pull fails with the same words as a repository does.
		sign: model.SignNotOrdering, topic: "image-pull",
		wordings: []string{
			`(?:Failed to pull|Back-off pulling) image.*`,
			`\bErrImagePull\b.*`,
			`\bImagePullBackOff\b`,
			`\bInvalidImageName\b`,
		},
		advice: adviceImage,
	}, {
		sign: model.SignNotOrdering, topic: "repo-access",
		wordings: []string{
			`.*authentication required.*`,
			`.*repository not accessible.*`,
			`.*[Rr]epository not found.*`,
			`.*ssh: handshake failed.*`,
			`.*could not read Username for.*`,
		},
		advice: "Argo CD can't read the repository. " +
			"Check the URL and the credential that Argo CD holds for it (`argocd repo list`).",
	}, {
		sign: model.SignNotOrdering, topic: "health-check",
		wordings: []string{`error setting app health.*`},
		advice:   "A Lua health check in Argo CD's settings fails on one of the app's objects. Mend that check.",
	}, {
		sign: model.SignNotOrdering, topic: "render",
		wordings: []string{
			`Failed to load target state.*`, `failed to generate manifests? (?:for|in) .*`, `app path does not exist`,
			`[Uu]nable to resolve '+[^'\s]*'+ to a commit SHA`,
		},
		advice: "Argo CD can't render the app, so nothing is compared or synced. " +
			"Correct the file, path or revision that the message names; " +
			"`syncmend render` shows the same error locally.",
	}, {
		sign: model.SignNotOrdering, topic: "admission-denied",
		wordings: []string{
			`admission webhook "[^"]*" denied the request.*`,
			`ValidatingAdmissionPolicy '.*denied request.*`,
		},
		advice: "An admission policy answered and refused the object. " +
			"Change the manifest to satisfy it, or ask the policy's owner for an exception.",
	}, {
		sign: model.SignNotOrdering, topic: "webhook-certificate",
		wordings: []string{
			`failed calling (?:admission )?webhook "[^"]*"{any}x509: certificate (?:has expired|is valid for).*`,
		},
		advice: "The webhook's serving certificate has expired or is for another name, so the manifest is not at fault. " +
			"Renew the certificate, restart the webhook's pods, and sync again: `argocd app sync APP`.",
	}, {
		sign: model.SignWebhookDown, topic: "webhook", missing: kube.Ref{Kind: "Service"},
		wordings: []string{
			`failed calling (?:admission )?webhook "[^"]*"` + webhookFailure,
			`conversion webhook for \S+ \S+ failed` + webhookFailure,
		},
		advice: "A webhook is registered but its server doesn't answer. " +
			"Check that its pods are ready and its certificate is issued, then sync again.",
	}, {
		sign: model.SignUnknownKind, topic: topicUnknownKind,
		wordings: []string{
			`could not find version "\w+" of {GROUP}?/{KIND} for requested resource {ns}/{name}?\. ` +
				`Version "\w+" of (?P<installed>[a-z0-9.-]*)/\w+ is installed`,
		},
		advice: adviceCRD,
	}}
}

// otherMessages are the texts that no change of order cures.
func otherMessages() []message {
	return notOrdering([]message{{
		topic: "image-pull", vague: true, wordings: []string{`manifest unknown`}, advice: adviceImage,
	}, {
		topic: "crash", wordings: []string{`\bCrashLoopBackOff\b`, `[Bb]ack-off (?:\S+ )?restarting failed container`},
		advice: "The container starts and then exits. `kubectl logs --previous` shows why.",
	}, {
		topic: "out-of-memory", wordings: []string{`\bOOMKilled\b`},
		advice: "The container passed its memory limit. Raise the limit, or find out what uses the memory.",
	}, {
		topic: "rbac",
		wordings: []string{
			`is forbidden: User "[^"]*" cannot \w+ resource.*`,
			`is attempting to grant RBAC permissions not currently held.*`,
			`[Nn]amespace "{ns}" for {kind} "{name}" is not managed`, `can ?not be managed when in namespaced mode`,
		},
		advice: "Argo CD lacks the permission for this. " +
			"A cluster administrator has to grant it, or the object has to leave the app.",
	}, {
		topic: "immutable",
		wordings: []string{
			`(?:{object} is invalid: .*)?field is immutable`,
			`(?:{object} is invalid: .*)?spec is immutable after creation`,
			`{object} is invalid: .*(?:may not change once set|may not be changed in an update|updates to \w+ are forbidden)`,
			`(?:{object} is invalid: .*)?updates to statefulset spec for fields other than{any}are forbidden`,
		},
		advice: "The change touches a field that can't change on a live object. " +
			"Revert it in Git. To keep the change, the object must be recreated, which loses any data that it holds. " +
			"A Job that must run anew each time can be made a hook.",
	}, {
		topic: "wrong-type",
		wordings: []string{
			`cannot unmarshal (?:number|bool|string|array|object)[^\t]{0,40}? into Go struct field [A-Z]\S* of type \S+`,
			`cannot convert (?:int64|float64|bool) to string`,
			`unrecognized type: (?:string|int32|int64|bool)`,
			`expected (?:string|boolean|numeric \(int or float\)|list|map), got \S+`,
			`(?:{object} is invalid: {any})?in body must be of type (?:string|integer|number|boolean|array|object)`,
		},
		advice: "Write the value in the type that the message names. A number or a boolean that is meant as a string " +
			"needs quotes; in a Helm template, add `| quote`.",
	}, {
		topic: "quota", wordings: []string{`(?:exceeded|failed) quota: .*`},
		advice: "A ResourceQuota refuses the object. Set or lower its requests and limits, or have the quota raised.",
	}, {
		topic: "pod-security", wordings: []string{`violates PodSecurity.*`},
		advice: "The namespace's Pod Security level refuses the pod. " +
			"Change its securityContext as the message lists, or have the level changed.",
	}, {
		topic: "project-denied",
		wordings: []string{
			`resource {group}?:{kind} is not permitted in project`, `namespace {ns} is not permitted in project`,
			`application repo \S+ is not permitted in project`,
			`do not match any of the allowed destinations in project`,
			`application destination .* is not permitted in project`,
		},
		advice: "The app's AppProject forbids this. Change the app, or ask the project's owner to allow it.",
	}, {
		topic: "shared-resource",
		wordings: []string{
			`(?:Shared resource found: )?(?:{kind}/{name} )?is part of (?:applications \S+ and \S+|a different application)`,
			`Shared resource found`,
			`(?:Resource {group}?/{kind}/{ns}/{name} )?appeared \d+ times among application resources`,
		},
		advice: "The same object is defined more than once. Keep one definition, in one app, and remove the others.",
	}, {
		topic: topicDeletion,
		wordings: []string{
			`waiting for deletion of (?:hook )?{task}`,
			`Pending deletion`,
			`unable to create new content in namespace {ns} because it is being terminated`,
		},
		advice: adviceDeletion,
	}, {
		topic: topicPrune,
		wordings: []string{
			`ignored \((?:requires pruning|no prune)\)`,
			`[Ww]aiting for pruning confirmation of(?: {task})?`,
			`auto-sync will wipe out all resources`,
		},
		advice: advicePrune,
	}, {
		topic: "sync-window", wordings: []string{`[Bb]locked by sync window`},
		advice: "A sync window of the app's project is closed. " +
			"Wait for it to open, or sync by hand if the window allows that.",
	}, {
		topic: "terminated", wordings: []string{`Operation terminated`},
		advice: "A person or the sync timeout ended the operation. When it is wanted, sync again: " +
			"`argocd app sync APP`.",
	}, {
		topic: "destination",
		wordings: []string{
			`there are no clusters with this name.*`,
			`can'+t have both name and server defined.*`,
			`Failed to load live state.*`,
			`cluster '+\S+'+ has not been configured`,
		},
		advice: "Argo CD can't find or reach the destination cluster. " +
			"Check `argocd cluster list`, and give spec.destination either a server or a name.",
	}, {
		topic: "sealing-key", wordings: []string{`no key could decrypt secret`},
		advice: "The controller holds no key for this SealedSecret. Restore the sealing key or seal the value again; " +
			"if the Secret exists, the status may just be old.",
	}, {
		topic: "missing-key",
		wordings: []string{
			`couldn'+t find key \S+ in {kind} {ns}/{name}`, `references non-existent (?:config|secret) key: \S+`,
		},
		advice: "The object exists but lacks a key that the pod reads. Add the key, or correct the reference.",
	}, {
		topic: "invalid", vague: true,
		wordings: []string{
			`{object} is invalid: `,
			`Required value`,
			`error validating data`,
			`strict decoding error`,
			`field not declared in schema`,
			`cannot be handled as a`,
		},
		advice: "The API server rejects the manifest as written. Correct the field that the message names.",
	}, {
		topic: "forbidden", vague: true, wordings: []string{`" is forbidden: `},
		advice: "The API server answered and refused the object. The message names the rule that has to be met.",
	}})
}

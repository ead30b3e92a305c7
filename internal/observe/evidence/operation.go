package evidence

import "github.com/syncmend/syncmend/internal/model"

// podMessages are what the scheduler and the kubelet say of a pod that doesn't run.
func podMessages() []message {
	return []message{{
		// The claim has the reason.
		sign: model.SignUnready, topic: "unbound-claim",
		wordings: []string{`.*pod has unbound (?:immediate )?PersistentVolumeClaims.*`},
		advice:   "The pod waits for a claim that isn't bound. The claim's events say why.",
	}, {
		sign: model.SignNotOrdering, topic: "unschedulable", vague: true,
		wordings: []string{`\d+/\d+ nodes are available.*`, `no nodes available to schedule pods`},
		advice:   "Change the pod to fit a node, or add a node that fits it.",
	}, {
		// A pod that waits for something else fails its probes too, so this alone rules no deadlock out.
		sign: model.SignUnready, topic: topicProbe,
		wordings: []string{`(?:Liveness|Readiness|Startup) probe (?:failed|errored).*`},
		advice:   "Check the probe's port, path and delay against what the program serves.",
	}, {
		sign: model.SignNotOrdering, topic: "run-as-root",
		wordings: []string{`container has runAsNonRoot and image (?:will run as root|has non-numeric user).*`},
		advice:   "Set securityContext.runAsUser to a number other than 0, or use an image that doesn't run as root.",
	}, {
		sign: model.SignNotOrdering, topic: "entrypoint",
		wordings: []string{`executable file not found in \$PATH`, `exec format error`},
		advice: "The container's command can't be run. Check that the image has it, and that the image is built for " +
			"the node's architecture.",
	}, {
		sign: model.SignNotOrdering, topic: "volume-in-use",
		wordings: []string{`Multi-Attach error for volume.*`},
		advice: "The volume can be attached to one node only, and an old pod still has it. A Deployment with such a " +
			"volume needs the strategy Recreate. If the old pod's node is down, wait for the volume to be detached.",
	}, {
		sign: model.SignNotOrdering, topic: "pod-network",
		wordings: []string{`Failed to create pod sandbox.*`},
		advice: "The node can't set up the pod, which is no fault of the app. Check the network plugin's pods on that " +
			"node, and whether its subnet has addresses left.",
	}, {
		sign: model.SignNotOrdering, topic: "no-default-class",
		wordings: []string{`no persistent volumes available for this claim and no storage class is set`},
		advice:   "Name a StorageClass in the claim, or mark one as the default.",
	}}
}

// applyRefusals are further answers of the API server, and of Argo CD's comparison, that have a known next step.
func applyRefusals() []message {
	return notOrdering([]message{{
		topic:    "duplicate-entry",
		wordings: []string{`duplicate entries for key \[[^\]]*\]`, `doesn'+t match \$setElementOrder list`},
		advice:   "A server-side apply or comparison refuses a list that has the same key twice. Keep one of the two.",
	}, {
		topic: "invalid",
		wordings: []string{
			`(?:{object} is invalid: .*)?metadata\.resourceVersion: Invalid value: \S+ must be specified for an update`,
		},
		advice: "Remove metadata.resourceVersion from the manifest.",
	}, {
		topic: "invalid",
		wordings: []string{
			`(?:typed value from live resource|error creating typedLive): .*field not declared in schema`,
		},
		advice: "The live object has a field that Argo CD's built-in schema lacks, as happens when Kubernetes is newer " +
			"than Argo CD. Upgrade Argo CD. Until then, annotate the Application with " +
			"argocd.argoproj.io/compare-options: ServerSideDiff=true.",
	}, {
		topic: "list-key", wordings: []string{`associative list with keys has an element that omits key field`},
		advice: "A server-side comparison tells the entries of this list apart by a field that one leaves out. " +
			"Write it out in Git; for a port that is `protocol: TCP`.",
	}, {
		topic: "invalid", wordings: []string{`(?:{object} is invalid: .*)?cannot change roleRef`},
		advice: "A binding's roleRef is immutable. Give the binding a new name in Git, or delete the live one and sync; " +
			"its subjects lack the role in between.",
	}, {
		topic: "invalid", wordings: []string{`(?:{object} is invalid: .*)?persistentvolumesource is immutable`},
		advice: "A volume's source can't change. Put the live value back in Git, or add a volume and a claim of other " +
			"names. Don't delete this one: unless its reclaim policy is Retain, its data would go with it.",
	}, {
		topic:    "invalid",
		wordings: []string{`(?:{object} is invalid: )?status\.storedVersions.*must appear in spec\.versions`},
		advice: "Git drops a version in which objects may still be stored. Keep that version until they are migrated, " +
			"and then take it out of status.storedVersions. Don't delete the CRD: all its objects would go with it.",
	}, {
		topic: "signature",
		wordings: []string{
			`is not signed, but a signature is required`, `but this key is not allowed in AppProject`,
		},
		advice: "The app's project takes only commits signed with one of its signatureKeys. Push one that is.",
	}, {
		topic: "api-server", vague: true,
		wordings: []string{
			`etcdserver: (?:request timed out|leader changed|too many requests|mvcc: database space exceeded)`,
			`(?:Patch|Post|Put) "https://[^"]*/apis?/(?:[\w.-]+/)?v\d\w*/namespaces/[^"]*": .*`,
		},
		advice: "The API server didn't answer, so the manifest is not at fault. Once the cluster is well, sync again: " +
			"`argocd app sync APP`.",
	}, {
		topic: "hook-exists", vague: true, wordings: []string{`jobs\.batch "[^"\s]+" already exists`},
		advice: "The Job of an earlier sync is still there. Put BeforeHookCreation in its hook-delete-policy. If it has " +
			"that, see what holds the old Job's deletion.",
	}, {
		topic: "field-conflict", wordings: []string{`Apply failed with \d+ conflicts?:.*`},
		advice: "Another manager owns the field that the message names. Leave it out of Git, or stop that manager.",
	}, {
		topic: "modified", wordings: []string{`the object has been modified; please apply your changes`},
		advice: "Something wrote the object during the apply, or its manifest holds a resourceVersion. Remove that " +
			"field if it is there, and sync again.",
	}, {
		topic: "invalid", wordings: []string{`(?:{object} is invalid: .*)?provided (?:port|IP) is already allocated`},
		advice: "Another Service has this port or address. Choose a free one, or leave the field out: " +
			"`kubectl get services --all-namespaces` shows which are taken.",
	}, {
		topic:    "forbidden",
		wordings: []string{`(?:maximum|minimum) \S+ usage per (?:Container|Pod|PersistentVolumeClaim) is .*`},
		advice: "A LimitRange of the namespace refuses this size. Bring the request or limit within it, or have " +
			"it changed.",
	}, {
		topic: "source-namespace", wordings: []string{`in namespace '+\S+'+ is not permitted to use project`},
		advice: "Move the Application to Argo CD's own namespace, or have the project's owner list its namespace " +
			"under sourceNamespaces.",
	}})
}

// outages are failures of Argo CD's own parts and connections. Argo CD wraps each in the words of a failed render.
func outages() []message {
	return notOrdering([]message{{
		topic:    "cluster-cache",
		wordings: []string{`.*failed to load initial state of resource.*`},
		advice: "Argo CD can't list one kind on the cluster, and so compares none of that cluster's apps. Repair what " +
			"the message names, often a conversion webhook or a permission, or list the kind under resource.exclusions.",
	}, {
		topic:    "destination",
		wordings: []string{`.*failed to get (?:cluster (?:version|info)|server version).*`},
		advice:   "Check that the destination cluster is up, and that Argo CD can reach it.",
	}, {
		topic: "redis",
		wordings: []string{
			`.*NOAUTH Authentication required.*`, `.*WRONGPASS invalid username-password pair.*`,
			`.*(?:cached app|failed to list refs|[Ff]ailed to load target state).*dial tcp \S+:6379: .*`,
		},
		advice: "Argo CD can't use its Redis, so neither Git nor its credential is at fault. Check that Redis runs. If " +
			"its password has changed, restart Redis, the repo-server, the server and the application controller.",
	}, {
		topic:    "repo-server",
		wordings: []string{`.*transport: Error while dialing.*`, `.*error reading from server: EOF.*`},
		advice: "Argo CD's repo-server doesn't answer, so nothing in Git is at fault. Check that its pods run and " +
			"aren't killed for memory, then refresh: `argocd app get APP --hard-refresh`.",
	}, {
		topic: "repo-access",
		wordings: []string{
			`.*failed to list refs: .*`, `.*Permission denied \(publickey\).*`, `.*Host key verification failed.*`,
			`.*\bauthorization failed.*`,
			`.*helm (?:pull|registry login).*(?:401|403|[Uu]nauthorized|denied).*`,
			`.*failed to get (?:helm )?index.*(?:401|403).*`,
		},
		advice: "Check the repository's URL, and the credential that Argo CD holds for it.",
	}})
}

func notOrdering(messages []message) []message {
	for i := range messages {
		messages[i].sign = model.SignNotOrdering
	}
	return messages
}

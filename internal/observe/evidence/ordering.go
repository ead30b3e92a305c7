package evidence

import (
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Topics that code outside the tables refers to.
const (
	topicUnknownKind  = "unknown-kind"
	topicNoMetrics    = "no-metrics"
	topicWrongVersion = "wrong-version"
	topicWaitingHook  = "waiting-hook"
	topicWaitingWave  = "waiting-health"
	topicDeletion     = "deletion"
	topicPrune        = "prune"
	topicManual       = "manual-sync"
	topicStage        = "rollout-step"
	topicUnready      = "unready"
	topicSuspended    = "suspended"
	topicImagePull    = "image-pull"
	topicCrash        = "crash"
	topicProbe        = "probe"
	topicMissingKey   = "missing-key"
)

const (
	adviceCRD = "Install what provides this kind's CRD, then sync again. " +
		"If it comes from outside this repo, declare it under `external` in .syncmend.yaml."
	adviceObject  = "Create the missing object, or check that whatever should create it is running."
	adviceWaiting = "Look at the object's events and pods to see what it waits for. " +
		"A running sync keeps its commit, so after a fix end it with `argocd app terminate-op`."
)

// orderingMessages are the texts that a fault of order can produce.
// The wordings are those of Argo CD 2.14 to 3.5 and Kubernetes 1.36.
func orderingMessages() []message {
	return append(applyMessages(), readinessMessages()...)
}

func applyMessages() []message {
	return []message{{
		sign: model.SignOversized, topic: "annotation-limit",
		wordings: []string{
			`(?:{object} is invalid: \[?)?metadata\.annotations: Too long` +
				`(?:: (?:must have at most|may not be more than) 262144 bytes)?`,
		},
		advice: "Client-side apply copies the whole object into an annotation. " +
			"Set ServerSideApply=true on the object, or on its Application if the object can't be edited.",
	}, {
		sign: model.SignUnknownKind, topic: topicUnknownKind,
		wordings: []string{
			`could not find {GROUP}?/{KIND} for requested resource(?: {ns}/{name})?` +
				`(?:\. Make sure the "\w+" CRD is installed on the destination cluster)?`,
			`Make sure the "{KIND}" CRD is installed`,
			`failed to discover server resources for group version (?:{GROUP}/)?v\w+: ` +
				`the server could not find the requested resource`,
			`{KIND}\.{GROUP} "" not found`,
		},
		advice: adviceCRD,
	}, {
		sign: model.SignUnknownKind, topic: topicUnknownKind, vague: true,
		wordings: []string{`the server could not find the requested resource`},
		advice:   adviceCRD,
	}, {
		sign: model.SignUnservedApply, topic: "unserved-kind",
		wordings: []string{`(?:resource mapping not found for name: "{name}?" namespace: "{ns}"(?: from "[^"]*")?: )?` +
			`no matches for kind "{KIND}" in version "(?:{GROUP}/)?\w+"(?: ensure CRDs are installed first)?`},
		advice: "The cluster doesn't serve this kind in this version. " +
			"Install its CRD, or correct the object's apiVersion; skipping the dry run can't help.",
	}, {
		sign: model.SignNoNamespace, topic: "namespace", missing: kube.Ref{Kind: "Namespace"},
		wordings: []string{`\bnamespaces "{NAME}" not found`},
		advice: "Add a Namespace manifest. " +
			"CreateNamespace=true creates only the Application's destination namespace.",
	}, {
		sign: model.SignNoProject, topic: "project", missing: kube.Ref{Group: argo.Group, Kind: "AppProject"},
		wordings: []string{
			`[Aa]pplication referenc(?:ing|es) project '*{NAME}'* which does not exist`,
			`(?i:appprojects?)\.argoproj\.io "{NAME}" not found`,
		},
		advice: "Create the AppProject in Argo CD's namespace, or correct spec.project. " +
			"The error clears by itself once the project exists.",
	}, {
		sign: model.SignStage, topic: topicStage,
		wordings: []string{
			`ApplicationSet is performing rollout of step \d+`,
			`No Application status found, defaulting status to Waiting`,
		},
		advice: "RollingSync starts a step only when every app of the earlier steps is Synced and Healthy. " +
			"Diagnose the apps of the step in progress.",
	}}
}

func readinessMessages() []message {
	const externalSecrets = "external-secrets.io"
	return []message{{
		sign: model.SignWaiting, topic: topicWaitingHook,
		wordings: []string{`waiting for completion of hook {task}`},
		advice:   adviceWaiting,
	}, {
		sign: model.SignWaiting, topic: topicWaitingWave,
		wordings: []string{`waiting for healthy state of {task}`},
		advice:   adviceWaiting,
	}, {
		sign: model.SignDeadline, topic: "job-backoff", subject: kube.Ref{Group: "batch", Kind: "Job"},
		wordings: []string{`Job has reached the specified backoff limit`},
		advice:   "The Job's pods ran and failed. Their logs say why.",
	}, {
		sign: model.SignDeadline, topic: "job-deadline", subject: kube.Ref{Group: "batch", Kind: "Job"},
		wordings: []string{`Job was active longer than specified deadline`},
		advice:   "The Job ran out of time, perhaps before any pod started. Read its events, then its logs.",
	}, {
		sign: model.SignDeadline, topic: "progress-deadline", subject: kube.Ref{Group: "apps", Kind: "Deployment"},
		wordings: []string{`[Dd]eployment "{name}" exceeded its progress deadline`},
		advice: "The Deployment's pods did not become ready in time. " +
			"Their events and logs tell a bad image or a crash from a missing input.",
	}, {
		sign: model.SignNoObject, topic: "service-account", missing: kube.Ref{Kind: "ServiceAccount"},
		wordings: []string{`(?:error looking up service account {NS}/\S+ )?serviceaccounts? "{NAME}" not found`},
		advice:   adviceObject,
	}, {
		sign: model.SignNoObject, topic: "priority-class",
		missing:  kube.Ref{Group: "scheduling.k8s.io", Kind: "PriorityClass"},
		wordings: []string{`no PriorityClass with name {NAME} was found`},
		advice:   adviceObject,
	}, {
		sign: model.SignNoObject, topic: "runtime-class", missing: kube.Ref{Group: "node.k8s.io", Kind: "RuntimeClass"},
		wordings: []string{`RuntimeClass(?:\.node\.k8s\.io)? "{NAME}" not found`},
		advice:   adviceObject,
	}, {
		sign: model.SignNoObject, topic: "storage-class", missing: kube.Ref{Group: "storage.k8s.io", Kind: "StorageClass"},
		wordings: []string{`storageclass\.storage\.k8s\.io "{NAME}" not found`},
		advice:   adviceObject,
	}, {
		sign: model.SignNoObject, topic: "claim", missing: kube.Ref{Kind: "PersistentVolumeClaim"},
		wordings: []string{`persistentvolumeclaims? "{NAME}" not found`},
		advice:   adviceObject,
	}, {
		sign: model.SignNoObject, topic: "secret", missing: kube.Ref{Kind: "Secret"},
		wordings: []string{
			`cannot get Kubernetes secret "{NAME}"(?: from namespace "{NS}")?`,
			`\b[Ss]ecrets? "(?:{NS}/)?{NAME}" not found`,
		},
		advice: adviceObject,
	}, {
		sign: model.SignNoObject, topic: "configmap", missing: kube.Ref{Kind: "ConfigMap"},
		wordings: []string{`\b(?:configmaps?|ConfigMap) "{NAME}" not found`},
		advice:   adviceObject,
	}, {
		sign: model.SignUnready, topic: "mount", vague: true,
		wordings: []string{`MountVolume\.SetUp failed for volume "[^"]*"`},
		advice:   "A volume of the pod can't be mounted. Check that what it refers to exists.",
	}, {
		sign: model.SignPullSecret, topic: "pull-secret", missing: kube.Ref{Kind: "Secret"},
		wordings: []string{`Unable to retrieve some image pull secrets \((?P<NAME>[^()]+)\)`},
		advice:   "An image pull secret is absent. That matters only if the image is private.",
	}, {
		sign: model.SignFirstConsumer, topic: "first-consumer", subject: kube.Ref{Kind: "PersistentVolumeClaim"},
		wordings: []string{`waiting for first consumer to be created before binding`},
		advice:   "The claim binds only once a pod uses it, so it belongs in the wave of that pod's workload.",
	}, {
		sign: model.SignNoObject, topic: "scale-target",
		subject: kube.Ref{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"},
		wordings: []string{
			`the HPA controller was unable to get the target'+s current scale` +
				`(?:: (?P<KIND>[a-z]+)(?:/scale)?\.{GROUP} "{NAME}" not found)?`,
		},
		advice: "The autoscaler's workload doesn't exist. " +
			"Check scaleTargetRef, and that the workload is applied no later than the autoscaler.",
	}, {
		// The reason that follows may read like a missing CRD's.
		sign: model.SignNotOrdering, topic: topicNoMetrics,
		wordings: []string{`unable to fetch metrics from (?:resource|custom|external) metrics API`},
		advice: "The autoscaler gets no metrics. Check that metrics-server or the adapter runs, and that " +
			"`kubectl get apiservices` shows its API as available.",
	}, {
		sign: model.SignNoController, topic: "store-not-ready", missing: kube.Ref{Group: externalSecrets},
		wordings: []string{`\b(?P<KIND>(?:Cluster)?SecretStore) "{NAME}" is not ready`},
		advice:   "The secret store is not ready. Its own status says why; often its credential is absent or wrong.",
	}, {
		sign: model.SignNoObject, topic: "store", missing: kube.Ref{Group: externalSecrets},
		wordings: []string{`could not get (?P<KIND>(?:Cluster)?SecretStore) "{NAME}"`},
		advice:   adviceObject,
	}, {
		sign: model.SignNoController, topic: "external-secret", vague: true,
		wordings: []string{
			`could not get secret data from provider`,
			`unable to validate store`,
			`secret store not found`,
		},
		advice: "External Secrets can't reach the value. " +
			"Check that the store exists and is ready, then its credential and the remote key.",
	}, {
		sign: model.SignNoController, topic: "no-status", subject: kube.Ref{Group: externalSecrets},
		wordings: []string{`Waiting for (?P<kind>(?:Cluster)?(?:ExternalSecret|SecretStore))\b`},
		advice:   "The object has no status yet. Check that the External Secrets controller is running.",
	}, {
		sign: model.SignNoController, topic: "no-status", subject: kube.Ref{Group: "bitnami.com", Kind: "SealedSecret"},
		wordings: []string{`Waiting for Sealed Secret to be decrypted`},
		advice:   "The object has no status yet. Check that the Sealed Secrets controller is running.",
	}, {
		sign: model.SignNoController, topic: "no-status", subject: kube.Ref{Group: "cert-manager.io"},
		wordings: []string{`Initializing (?P<kind>(?:Cluster)?Issuer)\b`, `Initializing issuer\b`},
		advice:   "The object has no status yet. Check that cert-manager is running.",
	}, {
		// The Secret is the Certificate's output, so it is not Missing.
		sign: model.SignNoController, topic: "issuing", subject: kube.Ref{Group: "cert-manager.io", Kind: "Certificate"},
		wordings: []string{`Issuing certificate as Secret does not exist`},
		advice:   "This is normal for a new Certificate. If it lasts, check that its issuer exists and is ready.",
	}}
}

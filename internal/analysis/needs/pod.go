package needs

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// podSpec returns the spec of the pods that a node starts at once, or nil. A CronJob starts none.
func podSpec(node *model.Node) kube.Fields {
	spec := node.Object.Body.Map("spec")
	replicas, counted := spec.Int("replicas")
	switch {
	case node.Ref.Is("", "Pod"):
		return spec
	case counted && replicas == 0, spec.Bool("suspend"):
		return nil
	case node.RunsPods() || node.IsJob():
		return kube.PodSpec(node.Ref.GroupKind(), node.Object.Body)
	}
	return nil
}

// podInput is an object without which a pod doesn't start.
type podInput struct {
	group, kind, name string
	optional          bool
}

func named(kind string, reference kube.Fields, key string) podInput {
	return podInput{kind: kind, name: reference.String(key), optional: reference.Bool("optional")}
}

func (c *cluster) needPodInputs(node *model.Node) {
	pod := podSpec(node)
	if pod == nil {
		return
	}
	inputs := []podInput{
		{group: "scheduling.k8s.io", kind: "PriorityClass", name: pod.String("priorityClassName")},
		{group: "node.k8s.io", kind: "RuntimeClass", name: pod.String("runtimeClassName")},
	}
	account := cmp.Or(pod.String("serviceAccountName"), pod.String("serviceAccount"), "default")
	inputs = append(inputs, podInput{kind: "ServiceAccount", name: account, optional: account == "default"})
	for _, container := range kube.Containers(pod) {
		inputs = append(inputs, environmentInputs(container)...)
	}
	for _, volume := range pod.List("volumes") {
		// A stand-in keeps its volumes without their mounts.
		if node.Object.StandIn != nil || isInUse(volume, pod) {
			inputs = append(inputs, volumeInputs(volume)...)
		}
	}
	for _, claim := range node.Object.Body.List("spec", "volumeClaimTemplates") {
		inputs = append(inputs, classInput(claim))
	}
	for _, input := range inputs {
		failsAt := model.AtReadiness
		checkedAtAdmission := slices.Contains([]string{"ServiceAccount", "PriorityClass", "RuntimeClass"}, input.kind)
		if node.Ref.Kind == "Pod" && checkedAtAdmission {
			failsAt = model.AtApply // admission refuses the pod, and a bare one has no controller to try again
		}
		if input.name != "" && !input.optional {
			target := kube.Ref{Group: input.group, Kind: input.kind, Name: input.name}
			c.need(node, failsAt, c.place(target, node.Ref.Namespace))
		}
	}
	accountRef := kube.Ref{Kind: "ServiceAccount", Namespace: node.Ref.Namespace, Name: account}
	c.needPullSecrets(node, pod, accountRef)
	c.needBindings(node, pod, accountRef)
}

func environmentInputs(container kube.Fields) []podInput {
	var inputs []podInput
	for _, from := range container.List("envFrom") {
		inputs = append(inputs,
			named("ConfigMap", from.Map("configMapRef"), "name"),
			named("Secret", from.Map("secretRef"), "name"))
	}
	for _, variable := range container.List("env") {
		if from := variable.Map("valueFrom"); from != nil {
			inputs = append(inputs,
				named("ConfigMap", from.Map("configMapKeyRef"), "name"),
				named("Secret", from.Map("secretKeyRef"), "name"))
		}
	}
	return inputs
}

// isInUse reports whether a pod waits for a volume. The kubelet skips one that no container mounts, but the scheduler
// waits for every claim.
func isInUse(volume, pod kube.Fields) bool {
	if volume["persistentVolumeClaim"] != nil || volume["ephemeral"] != nil {
		return true
	}
	isThisVolume := func(mount kube.Fields) bool { return mount.String("name") == volume.String("name") }
	return slices.ContainsFunc(kube.Containers(pod), func(container kube.Fields) bool {
		return slices.ContainsFunc(container.List("volumeMounts"), isThisVolume)
	})
}

func volumeInputs(volume kube.Fields) []podInput {
	inputs := []podInput{
		named("ConfigMap", volume.Map("configMap"), "name"),
		named("Secret", volume.Map("secret"), "secretName"),
		named("Secret", volume.Map("azureFile"), "secretName"),
		named("Secret", volume.Map("csi", "nodePublishSecretRef"), "name"),
		named("PersistentVolumeClaim", volume.Map("persistentVolumeClaim"), "claimName"),
		classInput(volume.Map("ephemeral", "volumeClaimTemplate")),
		{
			group: "secrets-store.csi.x-k8s.io", kind: "SecretProviderClass",
			name: volume.String("csi", "volumeAttributes", "secretProviderClass"),
		},
	}
	for _, driver := range []string{"cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"} {
		inputs = append(inputs, named("Secret", volume.Map(driver, "secretRef"), "name"))
	}
	for _, source := range volume.List("projected", "sources") {
		inputs = append(inputs,
			named("ConfigMap", source.Map("configMap"), "name"),
			named("Secret", source.Map("secret"), "name"))
	}
	return inputs
}

func classInput(claim kube.Fields) podInput {
	return podInput{group: "storage.k8s.io", kind: "StorageClass", name: claim.String("spec", "storageClassName")}
}

// needPullSecrets gives a pod a firm need for its only pull secret. Several, or its ServiceAccount's, give soft needs,
// because any of them may be unused.
func (c *cluster) needPullSecrets(node *model.Node, pod kube.Fields, account kube.Ref) {
	secrets, own := pod.List("imagePullSecrets"), true
	if accounts := c.providers[account]; len(secrets) == 0 && len(accounts) > 0 {
		secrets, own = accounts[0].Node.Object.Body.List("imagePullSecrets"), false
	}
	for _, secret := range secrets {
		if secret.String("name") == "" {
			continue
		}
		need := c.need(node, model.Soft, kube.Ref{Kind: "Secret", Namespace: node.Ref.Namespace, Name: secret.String("name")})
		if need.FailsAt != model.Soft {
			continue
		}
		need.Assumption = "the image of " + node.Ref.String() + " can't be pulled without " + need.Target.String()
		if own && len(secrets) == 1 {
			need.FailsAt = model.AtReadiness
		}
	}
}

package fake

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

func (f *Fakes) bindClaims() {
	for _, claim := range f.api.List(kubeapi.Claims) {
		if claim.String("status", "phase") != "Bound" && f.canBind(claim) {
			f.work("volumes", kubeapi.Namespace(claim))
			size := claim.Get("spec", "resources", "requests")
			_ = f.api.PatchStatus(kubeapi.Claims, claim, kube.Fields{"phase": "Bound", "capacity": size})
		}
	}
}

// canBind takes a claim that names neither a class nor a volume to get the cluster's default class.
func (f *Fakes) canBind(claim kube.Fields) bool {
	if volume := claim.String("spec", "volumeName"); volume != "" {
		return f.exists(kube.Ref{Kind: "PersistentVolume", Name: volume})
	}
	name := claim.String("spec", "storageClassName")
	class := f.api.Find(kubeapi.StorageClasses, "", name)
	if class == nil {
		ofClass := func(volume kube.Fields) bool { return volume.String("spec", "storageClassName") == name }
		given := f.given[kube.Ref{Group: "storage.k8s.io", Kind: "StorageClass", Name: name}]
		return name == "" || given || slices.ContainsFunc(f.api.List(kubeapi.Volumes), ofClass)
	}
	if class.String("volumeBindingMode") != "WaitForFirstConsumer" {
		return true
	}
	return slices.ContainsFunc(f.api.List(kubeapi.Pods), func(pod kube.Fields) bool {
		sameNamespace := kubeapi.Namespace(pod) == kubeapi.Namespace(claim)
		return sameNamespace && slices.Contains(claimsOf(pod.Map("spec")), kubeapi.Name(claim))
	})
}

func (f *Fakes) assignAddresses() {
	address := kube.Fields{"loadBalancer": kube.Fields{"ingress": []any{kube.Fields{"hostname": "lb.example.com"}}}}
	for _, resource := range []kubeapi.Resource{kubeapi.Services, kubeapi.Ingresses} {
		for _, object := range f.api.List(resource) {
			wantsAddress := resource == kubeapi.Ingresses || object.String("spec", "type") == "LoadBalancer"
			if wantsAddress && object.Get("status", "loadBalancer", "ingress") == nil {
				f.work("load balancers", kubeapi.Namespace(object))
				_ = f.api.PatchStatus(resource, object, address)
			}
		}
	}
}

// markAutoscalers says whether each autoscaler has found its target. None ever scales.
func (f *Fakes) markAutoscalers() {
	for _, autoscaler := range f.api.List(kubeapi.Autoscalers) {
		target := autoscaler.Map("spec", "scaleTargetRef")
		kind := target.GroupKind()
		ref := kube.Ref{
			Group: kind.Group, Kind: kind.Kind, Namespace: kubeapi.Namespace(autoscaler), Name: target.String("name"),
		}
		able := condition("AbleToScale", true, "SucceededRescale", "the target was found")
		if !f.exists(ref) {
			able = condition("AbleToScale", false, "FailedGetScale", ref.String()+" not found")
		}
		if kubeapi.Condition(autoscaler, "AbleToScale").String("status") != able.String("status") {
			f.work("autoscalers", ref.Namespace)
			status := kube.Fields{"conditions": []any{able}, "desiredReplicas": 1}
			_ = f.api.PatchStatus(kubeapi.Autoscalers, autoscaler, status)
		}
	}
}

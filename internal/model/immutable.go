package model

import "github.com/syncmend/syncmend/internal/kube"

// ImmutableValue is what one commit gives a field that can't change on a live object.
type ImmutableValue struct {
	World, Cluster string
	Object         kube.Ref
	Field          string
	// Digest stands for the value, which may be long or secret. It is empty where the cluster chooses the value.
	Digest string `json:",omitempty"`
	// Text is the value itself, if that is a string.
	Text string `json:",omitempty"`
}

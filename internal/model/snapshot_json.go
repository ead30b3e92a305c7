package model

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
)

// SnapshotKey is the key under which a snapshot's List, and each of its items, holds what Kubernetes has no field for.
const SnapshotKey = "syncmend"

// The JSON of a snapshot is a Kubernetes List. Users keep it and pull requests store it, so it can only gain fields.
type snapshotList struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Header     snapshotHeader `json:"syncmend"`
	Items      []kube.Fields  `json:"items"`
}

type snapshotHeader struct {
	TakenAt     time.Time  `json:"takenAt,omitzero"`
	Undiagnosed []kube.Ref `json:"undiagnosed,omitempty"`
	clusterHeader
	Clusters map[string]clusterHeader `json:"clusters,omitempty"`
}

type clusterHeader struct {
	Listed    []Scope   `json:"listed,omitempty"`
	Forbidden []Refusal `json:"forbidden,omitempty"`
}

type itemHeader struct {
	Cluster string `json:"cluster,omitempty"`
	LiveObject
}

// MarshalJSON writes the snapshot as one List.
func (s *Snapshot) MarshalJSON() ([]byte, error) {
	list := snapshotList{APIVersion: "v1", Kind: "List", Items: s.items("")}
	list.Header.TakenAt = s.TakenAt
	list.Header.Undiagnosed = s.Undiagnosed
	list.Header.clusterHeader = clusterHeader{s.Listed, s.Forbidden}
	list.Header.Clusters = map[string]clusterHeader{}
	for _, name := range slices.Sorted(maps.Keys(s.remote)) {
		remote := s.remote[name]
		list.Header.Clusters[name] = clusterHeader{remote.Listed, remote.Forbidden}
		list.Items = append(list.Items, remote.items(name)...)
	}
	return json.Marshal(list)
}

func (s *Snapshot) items(cluster string) []kube.Fields {
	items := []kube.Fields{}
	for _, object := range s.All() {
		item := object.Body
		if cluster != "" || object.Partial || object.Health != "" || object.Comparison != nil {
			item = maps.Clone(item)
			item[SnapshotKey] = itemHeader{cluster, *object}
		}
		items = append(items, item)
	}
	return items
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Snapshot) UnmarshalJSON(data []byte) error {
	var list kube.Fields
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	return s.AddList(list)
}

// AddList adds the items of a decoded List, and what a snapshot's own List says besides.
func (s *Snapshot) AddList(list kube.Fields) error {
	var header snapshotHeader
	if err := convert(list[SnapshotKey], &header); err != nil {
		return err
	}
	s.absorb(&Snapshot{
		TakenAt: header.TakenAt, Listed: header.Listed, Forbidden: header.Forbidden, Undiagnosed: header.Undiagnosed,
	})
	for name, remote := range header.Clusters {
		s.remoteNamed(name).absorb(&Snapshot{Listed: remote.Listed, Forbidden: remote.Forbidden})
	}
	for _, item := range list.List("items") {
		var about itemHeader
		if err := convert(item[SnapshotKey], &about); err != nil {
			return err
		}
		about.Body = maps.Clone(item)
		delete(about.Body, SnapshotKey)
		if about.Cluster == "" {
			s.Add(about.LiveObject)
		} else {
			s.remoteNamed(about.Cluster).Add(about.LiveObject)
		}
	}
	return nil
}

func convert(decoded, into any) error {
	if decoded == nil {
		return nil
	}
	data, err := json.Marshal(decoded)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

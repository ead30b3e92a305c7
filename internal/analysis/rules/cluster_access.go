package rules

import (
	"cmp"
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/cluster-access.md
var clusterAccessDoc string

const clusterAccessID = "cluster-access"

const destinationTopic = "destination"

func clusterAccess() Rule {
	return Rule{ID: clusterAccessID, Doc: clusterAccessDoc, Explain: explainClusterAccess}
}

func explainClusterAccess(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != destinationTopic {
		return nil
	}
	cluster := cmp.Or(s.Evidence.Cluster, s.App.Cluster)
	fault := s.ofOperation(clusterAccessID, symptom.Topic, "Argo CD can't read the destination cluster "+cluster)
	fault.At = s.settingAnchor("destination")
	advice := "Check that the cluster is up, and that the application controller can reach it"
	switch {
	case mentions(symptom, "both name and server"):
		fault.Message = "the app's destination has both a name and a server"
		fault.Advice = "Keep one of the two in spec.destination."
		return fault
	case mentions(symptom, "is not managed", "namespaced mode"):
		fault.Message = "Argo CD manages only some namespaces of the cluster " + cluster + ", and the app needs more"
		advice = "Have an administrator add the namespace, or cluster resources, to the cluster's Secret"
	case mentions(symptom, "no clusters with this name", "not been configured", "not found"):
		fault.Message = "the destination cluster " + cluster + " isn't registered with Argo CD"
		advice = "Correct spec.destination, or register the cluster under that name or address"
	case mentions(symptom, "Unauthorized", "credentials", "forbidden", "x509:"):
		fault.Message = "the destination cluster " + cluster + " and Argo CD no longer accept each other's credentials"
		advice = "Renew the token or the certificate in the cluster's Secret"
	}
	fault.Shared = fault.Message
	return WithStep(fault, advice+". To see the clusters and their state", "argocd cluster list")
}

package rules

import (
	_ "embed"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/quota.md
var quotaDoc string

const quotaID = "quota"

var (
	exceededQuota = regexp.MustCompile(`exceeded quota: ([\w.-]+), requested: (\S+), used: (\S+), limited: (\S+)`)
	unmetQuota    = regexp.MustCompile(`failed quota: ([\w.-]+): (.*)`)
)

func quota() Rule { return Rule{ID: quotaID, Doc: quotaDoc, Explain: explainQuota} }

func explainQuota(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != quotaID {
		return nil
	}
	subject := s.placed(symptom.Subject)
	refused := s.NameOf(subject)
	switch {
	case subject.Kind == "StatefulSet" && mentions(symptom, "persistentvolumeclaims \""):
		refused = "a new claim of " + refused
	case kube.PodSpecPath(subject.GroupKind()) != nil && mentions(symptom, "pods \"") && subject.Kind != "Pod":
		refused = "a new pod of " + refused
	}
	fault := s.ofOperation(quotaID, symptom.Topic, symptom.Text)
	fault.At = s.anchorOf(subject, "resources")
	command := "kubectl describe resourcequota" + namespaceFlag(subject.Namespace)
	if match := unmetQuota.FindStringSubmatch(symptom.Text); match != nil {
		fault.Message = "ResourceQuota " + match[1] + " refuses " + refused + ": it " + match[2]
		return WithStep(fault, "Give every container, init containers too, what the quota counts."+s.Afterwards()+
			" To see what that is", command)
	}
	advice := "Ask for less, or have the quota raised."
	if match := exceededQuota.FindStringSubmatch(symptom.Text); match != nil {
		name, requested, used, limit := match[1], match[2], match[3], strings.TrimRight(match[4], ".,;")
		fault.Message = "ResourceQuota " + name + " refuses " + refused + ": it asks for " + requested + " on top of " +
			used + ", and the limit is " + limit
		command = kubectlOn("describe", kube.Ref{Kind: "ResourceQuota", Namespace: subject.Namespace, Name: name})
		if subject.Kind == "Deployment" && fitsAlone(requested, limit) {
			advice += " If only the extra pod of a rolling update doesn't fit, maxSurge: 0 stops an old pod first, " +
				"at the price of less capacity meanwhile."
		}
	}
	return WithStep(fault, advice+s.Afterwards()+" To see what uses the quota", command)
}

// fitsAlone compares two lists such as "limits.cpu=3,limits.memory=1Gi", which name the same resources in turn.
func fitsAlone(requested, limited string) bool {
	limits := strings.Split(limited, ",")
	for i, request := range strings.Split(requested, ",") {
		if i >= len(limits) {
			return false
		}
		asked, badRequest := resource.ParseQuantity(request[strings.Index(request, "=")+1:])
		limit, badLimit := resource.ParseQuantity(limits[i][strings.Index(limits[i], "=")+1:])
		if badRequest != nil || badLimit != nil || asked.Cmp(limit) > 0 {
			return false
		}
	}
	return true
}

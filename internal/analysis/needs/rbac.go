package needs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const rbacGroup = "rbac.authorization.k8s.io"

var apiClient = regexp.MustCompile(`(^|[\s/;&|("'])(kubectl|oc|helm)(\s|$)`)

func boundAccounts(binding *model.Node) []kube.Ref {
	var accounts []kube.Ref
	for _, subject := range binding.Object.Body.List("subjects") {
		if subject.String("kind") == "ServiceAccount" {
			namespace := cmp.Or(subject.String("namespace"), binding.Ref.Namespace)
			accounts = append(accounts, kube.Ref{Kind: "ServiceAccount", Namespace: namespace, Name: subject.String("name")})
		}
	}
	return accounts
}

// needBindings gives a Job a need for its account's permissions. The need is firm only if the Job visibly calls the
// API server, and then any binding meets it, because nothing says which rights the Job uses.
func (c *cluster) needBindings(node *model.Node, pod kube.Fields, account kube.Ref) {
	bindings := c.bindings[account]
	if len(bindings) == 0 || account.Name == "default" {
		return
	}
	callsAPI := node.IsJob() && slices.ContainsFunc(kube.Containers(pod), func(container kube.Fields) bool {
		image := imageName(container.String("image"))
		words := slices.Concat([]string{image}, container.Strings("command"), container.Strings("args"))
		return apiClient.MatchString(strings.Join(words, " "))
	})
	anyBinding := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness, Target: bindings[0].Ref}
	for _, binding := range bindings {
		provider := model.Provider{Node: binding, Ready: true}
		anyBinding.Providers = append(anyBinding.Providers, provider)
		isFirmAlready := callsAPI && len(bindings) == 1
		if binding.App == node.App && !isFirmAlready {
			node.Needs = append(node.Needs, &model.Need{
				Kind: model.NeedObject, FailsAt: model.Soft, FailsAtIfConfirmed: model.AtReadiness, Likely: callsAPI,
				Target: binding.Ref, Providers: []model.Provider{provider},
				Assumption: node.Ref.String() + " uses the rights that " + binding.Ref.String() + " grants",
			})
		}
	}
	if callsAPI {
		node.Needs = append(node.Needs, anyBinding)
	}
}

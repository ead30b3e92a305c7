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

// needRightToSecrets gives a node a need for any binding that lets an account read the Secrets of a namespace.
func (c *cluster) needRightToSecrets(node *model.Node, account kube.Ref, namespace string) {
	need := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness}
	for _, binding := range c.bindings[account] {
		reachesNamespace := binding.Ref.Namespace == "" || binding.Ref.Namespace == namespace
		if reachesNamespace && c.mayGrantSecrets(binding) {
			need.Providers = append(need.Providers, model.Provider{Node: binding, Ready: true})
		}
	}
	if len(need.Providers) > 0 {
		need.Target = need.Providers[0].Node.Ref
		node.Needs = append(node.Needs, need)
	}
}

// mayGrantSecrets is false only for a binding whose role is in the repo and has no rule for Secrets.
func (c *cluster) mayGrantSecrets(binding *model.Node) bool {
	named := binding.Object.Body.Map("roleRef")
	ref := kube.Ref{Group: rbacGroup, Kind: named.String("kind"), Name: named.String("name")}
	roles := c.providers[c.place(ref, binding.Ref.Namespace)]
	if len(roles) == 0 || roles[0].Node.Object.Body["aggregationRule"] != nil {
		return true
	}
	return slices.ContainsFunc(roles[0].Node.Object.Body.List("rules"), func(rule kube.Fields) bool {
		return matchesAny(rule.Strings("resources"), "secrets")
	})
}

package evidence

import (
	"strings"
	"testing"
)

func TestFromIssue(t *testing.T) {
	title, body, _ := strings.Cut(sample(t, "alert-issue.md"), "\n")
	withoutConditions := body[:strings.Index(body, "```json")] + "```json\nnull\n```\nOften ImagePullBackOff, or authentication required."
	const failure = `namespaces "jobs" not found`
	for _, c := range []struct{ name, title, body, want string }{
		{"no conditions", title, withoutConditions, "/shop-sealed OutOfSync/Missing/"},
		{"retitled", "sync trouble", body, "/ OutOfSync/Missing/: " + noNamespace},
		{"title alone", title, "", "/shop-sealed OutOfSync/Missing/"},
		{"our marker", "", failure + "\n<!-- syncmend:id=7c1e94b0 -->", "/ //: " + noNamespace},
		{"our marker first", title, "<!-- syncmend:comment=issue v=1 digest=0 -->\nstill stuck", "/shop-sealed OutOfSync/Missing/"},
		{"a reply that quotes us", "", "> ImagePullBackOff\n> <!-- syncmend:id=7c1e94b0 -->\n\nNo, it says " + failure, "/ //: " + noNamespace},
		{"a template", "shop", "<!-- such as OOMKilled -->\n### Common causes\n\n- ImagePullBackOff\n- Degraded\n\n### Error\n" + failure, "/ //: " + noNamespace},
		{"a screenshot", "shop is out of sync", "![CrashLoopBackOff](https://example.com/a.png)", "/ OutOfSync//"},
		{"an unclosed fence", "help", "```\r\n" + failure, "/ //: " + noNamespace},
		{"a pasted status", "help", "Here:\n```\n" + statusOf(t, "project-undefined") + "\n```", "argocd/payments Unknown/Unknown/: no-project:project > argoproj.io/AppProject//finance"},
	} {
		if got := summarise(FromIssue(c.title, c.body)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
	if e := FromIssue("sync trouble", body)[0]; strings.Join(MatchApps(e.Text, []string{"shop", "shop-sealed"}), " ") != "shop-sealed" {
		t.Errorf("the retitled issue's text doesn't name its app: %q", e.Text)
	}
}

func TestMatchApps(t *testing.T) {
	known := []string{"argocd", "shop", "shop-sealed", "blog", "cert-manager", "team", "api.v2"}
	for text, want := range map[string]string{
		"shop-sealed is stuck":                           "shop-sealed",
		"`blog` waits for shop.":                         "blog shop",
		"Shop is out of sync in ArgoCD":                  "shop",
		"team/shop and team_blog":                        "shop blog",
		"kubectl get app blog -n team":                   "blog",
		"argocd app get something":                       "",
		"argocd shows blog as Missing":                   "blog",
		"argocd is OutOfSync":                            "argocd",
		"cert-manager.io/Issuer at https://blog.example": "",
		"workshop, shops and shop-api":                   "",
		"stuck: shop...":                                 "",
		"stuck: blog... and api.v2":                      "blog api.v2",
	} {
		if got := strings.Join(MatchApps(text, known), " "); got != want {
			t.Errorf("MatchApps(%q) = %q, want %q", text, got, want)
		}
	}
}

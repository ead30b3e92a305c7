package discover

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/model"
)

func TestAPlaceholderInANameStandsForAnyValue(t *testing.T) {
	for name, want := range map[string]struct{ pattern, release string }{
		"${TEAM}-cart":        {"*-cart", "unknown-team-cart"},
		"cart-${ENV:-dev}":    {"cart-*", "cart-unknown-env"},
		"$TEAM-cart-$(STAGE)": {"*-cart-*", "unknown-team-cart-unknown-stage"},
		"{{ team }}-cart":     {"*-cart", "unknown-team-cart"},
		"<team>-cart":         {"*-cart", "unknown-team-cart"},
		"__TEAM__-cart":       {"*-cart", "unknown-team-cart"},
		"${name}":             {"", "unknown-name"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := loadRepo(t, files{
				"apps/cart.yaml":        app("'"+name+"'", "cart"),
				"cart/Chart.yaml":       chartYAML,
				"cart/templates/a.yaml": object("v1", "ConfigMap", "'{{ .Release.Name }}'"),
			}, Options{})
			cart := find(t, repo, name)
			if cart.Rendered != model.Full || cart.Objects[0].Name != want.release || cart.Pattern != want.pattern {
				t.Errorf("got the pattern %q, objects %v and gaps %v", cart.Pattern, cart.Objects, cart.Gaps)
			}
			if len(cart.Remarks) != 1 || !strings.Contains(cart.Remarks[0], "assumed") || len(repo.Notes) > 0 {
				t.Errorf("got the remarks %q and the notes %v", cart.Remarks, repo.Notes)
			}
		})
	}
}

func TestAPlaceholderInARootOrASet(t *testing.T) {
	generator := "{list: {elements: [{app: blog}]}}"
	repo := loadRepo(t, files{
		"apps/root.yaml": app("${ENV}-root", "apps"),
		"apps/shop.yaml": app("shop", "manifests"),
		"set.yaml": strings.Replace(
			set(generator, "${ENV}-{{app}}", "manifests", "{name: in-cluster}"), "name: set", "name: '${ENV}-set'", 1),
	}, Options{})
	if want := "default: ${ENV}-blog ${ENV}-root ${ENV}-root>shop"; outline(repo) != want {
		t.Fatalf("got %s, want %s", outline(repo), want)
	}
	if got := find(t, repo, "${ENV}-blog").Pattern; got != "*-blog" {
		t.Errorf("got the pattern %q", got)
	}
}

func TestNoAppIsDroppedWithoutANote(t *testing.T) {
	cart := app("cart", "manifests")
	ranged := "{{- range .Values.apps }}\n" + app("{{ . }}", "manifests") + "{{- end }}\n"
	for want, repo := range map[string]files{
		"the Application: it has no name":             {"a.yaml": app("''", "manifests")},
		"${cart: its name is not valid":               {"a.yaml": app("'${cart'", "manifests")},
		"cart: it has no source":                      {"a.yaml": strings.Replace(cart, "source:", "sorce:", 1)},
		"cart: it has no destination":                 {"a.yaml": app("cart", "manifests", "destination: null")},
		"set: it has no generators":                   {"a.yaml": object("argoproj.io/v1alpha1", "ApplicationSet", "set")},
		"${name}: its name and its source both":       {"a.yaml": app("${name}", "'apps/${name}'")},
		"cart: its apiVersion is not":                 {"a.yaml": strings.Replace(cart, "/v1alpha1", "", 1)},
		"the Applications in this template":           {"tf/cart.yaml.tftpl": cart},
		"a, and 1 more in its folder for the same re": {"a.yaml": app("a", "x", "destination:") + app("b", "x", "destination:")},
		"cart: nothing that was rendered yields it": {
			"extra/kustomization.yaml": "kind: Component\nresources: [cart.yaml]", "extra/cart.yaml": cart,
		},
		"cart: only the chart's default values": {
			"root/Chart.yaml": chartYAML, "root/templates/apps.yaml": ranged,
			"root/values.yaml": "apps: [cart, blog]", "root/values-prod.yaml": "apps: [blog]",
		},
	} {
		t.Run(want, func(t *testing.T) {
			repo["shop.yaml"] = app("shop", "manifests")
			loaded := loadRepo(t, repo, Options{})
			if note := noteOn(loaded, want); note == nil || note.Location == nil || len(loaded.Notes) != 1 {
				t.Errorf("got %s with the notes %v", outline(loaded), loaded.Notes)
			}
		})
	}
}

func TestAPatchOrARenamedAppGetsNoNote(t *testing.T) {
	repo := loadRepo(t, files{
		"apps/kustomization.yaml": "namePrefix: eu-\nresources: [shop.yaml]\npatches: [{path: patch.yaml}]",
		"apps/shop.yaml":          app("shop", "manifests"),
		"apps/patch.yaml":         object("argoproj.io/v1alpha1", "Application", "shop") + "spec: {project: eu}",
		"other.yaml":              object("app.k8s.io/v1beta1", "Application", "other") + "# not argoproj.io",
	}, Options{})
	if outline(repo) != "default: eu-shop" || len(repo.Notes) > 0 {
		t.Errorf("got %s with the notes %v", outline(repo), repo.Notes)
	}
}

package suggest

import (
	"slices"
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	known := []string{"cert-manager", "shop", "shop", "shop-db", "shops", "prod-shop", "roots", "retryBudget"}
	for word, want := range map[string][]string{
		"cert-manger":              {"cert-manager"},
		"rotos":                    {"roots"},
		"RETRY_BUDGET":             {"retryBudget"},
		"shop":                     {"shop", "shops", "shop-db"},
		"manager":                  {"cert-manager"},
		"ingress":                  nil,
		"o":                        nil,
		"":                         nil,
		strings.Repeat("shop", 99): nil,
	} {
		if got := Nearest(word, known); !slices.Equal(got, want) {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

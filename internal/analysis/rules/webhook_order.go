package rules

import (
	"github.com/syncmend/syncmend/internal/model"
)

func webhookOrder(p pass) string {
	if !p.late(model.NeedWebhook) {
		return ""
	}
	return p.story() + p.lateness()
}

package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/webhook-order.md
var webhookOrderDoc string

func webhookOrder() Rule {
	return Rule{
		ID: "webhook-order", Doc: webhookOrderDoc,
		Describe: describeWhenLate(model.NeedWebhook), Cure: orderCure(nil),
	}
}

package github

import (
	"net/http"

	gogithub "github.com/google/go-github/v62/github"
)

// The headers of a webhook.
const (
	SignatureHeader = gogithub.SHA256SignatureHeader
	EventHeader     = gogithub.EventTypeHeader
	DeliveryHeader  = gogithub.DeliveryIDHeader
)

// SignedWith reports whether a webhook's body was signed with the secret. An empty secret signs nothing.
func SignedWith(secret string, header http.Header, body []byte) bool {
	signature := header.Get(SignatureHeader)
	return secret != "" && gogithub.ValidateSignature(signature, body, []byte(secret)) == nil
}

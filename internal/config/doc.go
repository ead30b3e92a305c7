// Package config reads .syncmend.yaml, the settings that a repo keeps for itself.
//
// In goes the checkout. Out comes a checked Config, or an Error that names the line and the cause.
//
// The file is as untrusted as the rest of the repo, so it can't name a credential, a server or a path outside the
// checkout.
package config

package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	keyWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// credentialEnd matches the last word of a key, also where it was written without a separator, as in PGPASSWORD.
	credentialEnd = regexp.MustCompile(`(?:password|passwd|passphrase|secret|token|credential|dockerconfigjson|` +
		`(?:api|access|secret|private|license)key)$|^(?:pass|pw|pwd|pin|psk|pat|salt|pepper|dsn|cred|authorization)$`)
	// placeholder matches a value that only switches something or says where the credential comes from.
	placeholder = regexp.MustCompile(`^["']?(?:(?i:true|false|null|~)?|\$\{[\w.]+\}|\$\(\w+\)|\$[A-Z_]+|\{\{[^"]*|` +
		`<path:[^>]*>|ref\+\w+://.*|` + Mask + `)["']?$`)

	// encodingWords may follow a credential's name, as in passwordBase64.
	encodingWords = strings.Fields("value values data base b enc encoded hash json pem string plain env envs vars")
	// referenceWords, before a credential's name, show that the value names an object, as in existingSecret.
	referenceWords = strings.Fields("existing external sealed pull from")
	// keyPurposes, before "key", tell a cryptographic key from the key of a map.
	keyPurposes = strings.Fields("api access secret private license licence encryption signing master app auth " +
		"session account ssh tls client jwt admin root shared hmac cookie deploy service integration routing")
	// settingWords end the keys that describe a Secret without being a part of its data.
	settingWords = strings.Fields("name names namespace ref kind type enabled create optional mode path wave weight " +
		"hook phase policy options project chart revision version annotations labels metadata items selector")
)

// wordsOf splits a key such as db.adminPassword or DB_PASSWORD. A phrase with spaces is no key and has no words.
func wordsOf(key string) []string {
	if strings.Contains(key, " ") {
		return nil
	}
	words := keyWord.FindAllString(key, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// isCredentialKey reports whether a key's name says that its value is a credential.
func isCredentialKey(key string) bool {
	words := wordsOf(key)
	if strings.HasSuffix(strings.Join(words, ""), "connectionstring") {
		return true
	}
	for len(words) > 1 && slices.Contains(encodingWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	singular := strings.TrimSuffix(last, "s")
	previous := ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}
	namesTLSSecret := previous == "tls" && singular == "secret"
	if slices.Contains(words, "existing") || slices.Contains(referenceWords, previous) || namesTLSSecret {
		return false
	}
	if singular == "key" {
		return slices.Contains(keyPurposes, previous)
	}
	return credentialEnd.MatchString(last) || credentialEnd.MatchString(singular)
}

// isSettingKey reports whether a key describes a Secret, as secretName and syncWave do.
func isSettingKey(key string) bool {
	words := wordsOf(key)
	return len(words) > 0 && slices.Contains(settingWords, words[len(words)-1])
}

// isDataKey reports whether a key holds a Secret's values in any kind of object.
func isDataKey(key string) bool {
	return key == "stringData" || key == "encryptedData"
}

var (
	assignedKey = regexp.MustCompile(`([\w.-]+)\\?["']?\s*[:=]`)
	pairName    = regexp.MustCompile(`\bname["']?\s*:\s*["']?([\w.-]+)`)
	secretWord  = regexp.MustCompile(`kind\W+Secret\b|secretGenerator`)
)

// mentionsCredential is the cautious test for text that can't be parsed.
func mentionsCredential(text []byte) bool {
	for _, match := range append(assignedKey.FindAllSubmatch(text, -1), pairName.FindAllSubmatch(text, -1)...) {
		if key := string(match[1]); isCredentialKey(key) || isDataKey(key) {
			return true
		}
	}
	return secretWord.Match(text)
}

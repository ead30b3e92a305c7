package report

import "github.com/syncmend/syncmend/internal/model"

// MaskedDiffNote is the sentence that follows a masked diff. It is empty for a diff that git applies.
func MaskedDiffNote(fix *model.Fix) string {
	if !fix.DiffMasked {
		return ""
	}
	return "A credential in this diff is masked, so git apply refuses it. " +
		"syncmend fix --write and --pr make the real change."
}

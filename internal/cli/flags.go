package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return strings.Join(c.allowed, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// addChoice adds a flag whose default is what value now holds.
func addChoice(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	// This fails only for a flag that doesn't exist or already has a completion.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

// addFormat adds --format, whose default is the first of the formats.
func addFormat(cmd *cobra.Command, value *string, formats ...string) {
	*value = formats[0]
	addChoice(cmd, value, "format", "what to print", formats...)
}

func given(cmd *cobra.Command, name string) bool {
	flag := cmd.Flags().Lookup(name)
	return flag != nil && flag.Changed && (flag.Value.Type() != "bool" || flag.Value.String() == "true")
}

// refuseTogether refuses a flag that is given with any of the others.
func refuseTogether(cmd *cobra.Command, why, name string, others ...string) error {
	for _, other := range others {
		if given(cmd, name) && given(cmd, other) {
			return fmt.Errorf("--%s and --%s can't be used together: %s", name, other, why)
		}
	}
	return nil
}

// refuseWithout refuses flags that would do nothing, because the flag that they qualify is absent.
func refuseWithout(cmd *cobra.Command, needed string, names ...string) error {
	for _, name := range names {
		if given(cmd, name) && !given(cmd, needed) {
			return fmt.Errorf("--%s needs --%s", name, needed)
		}
	}
	return nil
}

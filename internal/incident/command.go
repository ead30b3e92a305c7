package incident

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// The words that may follow /syncmend. Any other asks for help.
const (
	retryCommand = "retry"
	fixCommand   = "fix"
	helpCommand  = "help"
)

const commandHelp = `syncmend knows these commands, each on a line of its own:

| Command | Where | What it does |
|---|---|---|
| ` + "`/syncmend retry`" + ` | An issue or a pull request | Diagnoses it again. |
| ` + "`/syncmend fix`" + ` | Your open pull request | Offers the patch for a fault that it adds. |`

var (
	commandLine = regexp.MustCompile(`(?i)^ {0,3}/syncmend(\s.*)?$`)
	fenceLine   = regexp.MustCompile("^\\s*(`{3,}|~{3,})(.*)")
	htmlComment = regexp.MustCompile(`(?s)<!--.*?(-->|\z)`)
)

// CommandIn returns the first command in a comment: retry, fix or help. It is "" if there is none outside quotes and
// code.
func CommandIn(body string) string {
	fence := ""
	for line := range strings.Lines(htmlComment.ReplaceAllString(body, "")) {
		line = strings.TrimRight(line, " \t\r\n")
		marks, command := fenceLine.FindStringSubmatch(line), commandLine.FindStringSubmatch(line)
		switch {
		case fence != "":
			if marks != nil && strings.HasPrefix(marks[1], fence) && marks[2] == "" {
				fence = ""
			}
		case marks != nil && !strings.Contains(marks[2], "`"):
			fence = marks[1]
		case command != nil:
			if word := strings.ToLower(strings.TrimSpace(command[1])); word == retryCommand || word == fixCommand {
				return word
			}
			return helpCommand
		}
	}
	return ""
}

// Command is an order in a comment, from someone with write access.
type Command struct {
	// Word is what CommandIn returned.
	Word    string
	Comment int64
	// Number is that of the issue, or of the pull request if OnPull is set.
	Number int
	OnPull bool
}

// Obey acknowledges a command, carries it out and answers it. It needs Bot.At. The result is never nil.
func (b Bot) Obey(ctx context.Context, command Command) (*Result, error) {
	result := &Result{}
	r, err := b.start(ctx, result)
	if err != nil {
		return result, err
	}
	if !r.DryRun {
		if err := r.Forge.Acknowledge(ctx, command.Comment); err != nil && !errors.Is(err, forge.ErrRefused) {
			return result, err
		}
	}
	switch {
	case command.OnPull && command.Word != helpCommand:
		err = r.obeyOnPull(ctx, command)
	case command.Word == retryCommand:
		err = r.retryIssue(ctx, command)
	default:
		err = r.reply(ctx, command, commandHelp)
	}
	return result, err
}

// ReplyWithFailure answers a command that can't be carried out.
func (b Bot) ReplyWithFailure(ctx context.Context, command Command, cause error) error {
	r, err := b.start(ctx, &Result{})
	if err != nil {
		return err
	}
	return r.reply(ctx, command, "syncmend could not do that: "+escaped(sentence(redact.Text(cause.Error()))))
}

func (r *run) reply(ctx context.Context, command Command, markdown string) error {
	r.result.Markdown = markdown
	return r.warnIfClosed(command.Number, r.post(ctx, comment{
		number: command.Number, kind: fmt.Sprint(replyComment, command.Comment), body: func() string { return markdown },
	}))
}

// retryIssue answers in the issue's one comment.
func (r *run) retryIssue(ctx context.Context, command Command) error {
	issue, err := r.Forge.Issue(ctx, command.Number)
	if err != nil {
		return err
	}
	reported := evidence.ReadIssue(issue.Title, issue.Body)
	if len(reported.Apps) == 0 {
		return r.reply(ctx, command, "This issue tells of no application. Name one in its title, and try again.")
	}
	query := Query{Evidence: reported.Apps, Snapshot: reported.Snapshot}
	err = r.handle(ctx, Trigger{Query: r.observed(ctx, query), Issue: command.Number})
	if err == nil && r.result.Markdown == nothingStuck {
		return r.reply(ctx, command, nothingStuck)
	}
	return err
}

func (r *run) obeyOnPull(ctx context.Context, command Command) error {
	pull, err := r.Forge.Pull(ctx, command.Number)
	if err != nil {
		return err
	}
	own, isOurs, err := r.own(ctx, pull)
	switch {
	case err != nil:
		return err
	case isOurs && own.For == 0 && command.Word == retryCommand:
		return r.retryOwnPull(ctx, command, own)
	case !pull.Open:
		return r.reply(ctx, command, "This pull request is closed, so there is nothing to check.")
	}
	change, _, err := ChangeOf(ctx, r.Forge, pull)
	if err != nil {
		return err
	}
	if command.Word == retryCommand {
		change.Attempt = fmt.Sprint("comment ", command.Comment)
	}
	check, err := r.CheckChange(ctx, change)
	r.result.Warnings = append(r.result.Warnings, check.Warnings...)
	if err != nil {
		return err
	}
	r.result.Report = check.Report
	if command.Word == fixCommand {
		return r.offerFix(ctx, command, pull, check)
	}
	return r.reply(ctx, command, fmt.Sprintf("syncmend checked %s again: it adds %s.",
		code(shortSHA(pull.Head)), text.Count(check.Faults(), "fault")))
}

// retryOwnPull diagnoses the incident behind one of our pull requests again, with the app's status as it is now.
func (r *run) retryOwnPull(ctx context.Context, command Command, pull ownPull) error {
	onBase, err := r.on(ctx, pull.Base)
	if err != nil {
		return err
	}
	if len(pull.Query.Evidence) == 0 && pull.Open {
		err = onBase.refresh(ctx, func(open ownPull) bool { return open.Number == pull.Number })
	} else {
		if len(pull.Query.Evidence) == 0 {
			pull.Query.Evidence = []model.Evidence{{App: pull.App}}
		}
		err = onBase.handle(ctx, Trigger{Query: r.observed(ctx, pull.Query)})
	}
	if err != nil {
		return err
	}
	p := onBase.newPage(onBase.Commit)
	p.Add("syncmend diagnosed %s again at %s.", code(pull.App), code(shortSHA(onBase.Commit)))
	if r.result.Markdown == "" {
		p.outcomes(r.result.Outcomes)
	}
	return r.reply(ctx, command, p.String()+"\n"+r.result.Markdown)
}

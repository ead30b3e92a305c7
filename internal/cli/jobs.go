package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/server"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/text/escape"
)

func newJobsCommand() *cobra.Command {
	var (
		filter queue.Filter
		format string
	)
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List the server's recent jobs, with their outcome and reason",
		Example: `  syncmend jobs --state failed
  syncmend jobs retry 17`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case format != "text" && format != "json":
				return fmt.Errorf("--format must be text or json, not %q", format)
			case !slices.Contains([]queue.State{"", queue.Waiting, queue.Running, queue.Done, queue.Failed}, filter.State):
				return fmt.Errorf("--state must be waiting, running, done or failed, not %q", filter.State)
			case filter.Limit < 1:
				return fmt.Errorf("--limit must be 1 or more, not %d", filter.Limit)
			}
			return withQueue(cmd, func(q *queue.Queue) error {
				jobs, err := q.List(cmd.Context(), filter)
				if err != nil {
					return fmt.Errorf("can't list the jobs: %w", err)
				}
				return printJobs(cmd.OutOrStdout(), jobs, format)
			})
		},
	}
	cmd.PersistentFlags().String("database", "",
		"the server's SQLite file or postgres:// URL (default $SYNCMEND_DATABASE)")
	flags := cmd.Flags()
	flags.StringVar((*string)(&filter.State), "state", "", "only waiting, running, done or failed jobs")
	flags.StringVar(&filter.Repo, "repo", "", "only the jobs of this `owner/name`")
	flags.BoolVar(&filter.Background, "all", false, "also the server's own chores, such as indexing")
	flags.IntVar(&filter.Limit, "limit", 30, "the most jobs to list")
	flags.StringVar(&format, "format", "text", "text or json")
	cmd.AddCommand(&cobra.Command{
		Use:   "retry ID",
		Short: "Run a job again, or run a waiting one now",
		Args:  cobra.ExactArgs(1),
		RunE:  retryJob,
	})
	return cmd
}

func retryJob(cmd *cobra.Command, args []string) error {
	id, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not a job's number; see 'syncmend jobs'", args[0])
	}
	return withQueue(cmd, func(q *queue.Queue) error {
		if err := q.Retry(cmd.Context(), id); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "Job %d is queued.\n", id)
		return err
	})
}

func withQueue(cmd *cobra.Command, use func(*queue.Queue) error) error {
	address := cmp.Or(cmd.Flag("database").Value.String(), os.Getenv("SYNCMEND_DATABASE"), server.DefaultDatabase)
	if _, err := os.Stat(address); err != nil && !strings.Contains(address, "://") {
		return fmt.Errorf("there is no database at %s; give the server's with --database or SYNCMEND_DATABASE", address)
	}
	db, err := database.Open(cmd.Context(), address)
	if err != nil {
		return err
	}
	defer db.Close()
	q, err := queue.New(db, queue.Options{})
	if err != nil {
		return err
	}
	return use(q)
}

func printJobs(w io.Writer, jobs []queue.Job, format string) error {
	if format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(struct {
			Schema int         `json:"schema"`
			Jobs   []queue.Job `json:"jobs"`
		}{1, append([]queue.Job{}, jobs...)})
	}
	cell := func(text string) string { return cmp.Or(escape.Terminal(strings.Join(strings.Fields(text), " ")), "-") }
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tCREATED (UTC)\tKIND\tREPO\tSUBJECT\tSTATE\tOUTCOME\tREASON")
	for _, job := range jobs {
		if job.State == queue.Waiting && job.Due.After(time.Now()) {
			job.Reason = "runs at " + job.Due.Format(time.TimeOnly) + ". " + job.Reason
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", job.ID, job.Created.Format(time.DateTime), job.Kind,
			cell(job.Repo), cell(job.Subject), job.State, cell(job.Outcome), cell(job.Reason))
	}
	return table.Flush()
}

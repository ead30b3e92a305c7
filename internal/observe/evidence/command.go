package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

var (
	summaryField = lazy(`^[ -]*([A-Z][A-Za-z ]{1,24}):(?: +(.*))?$`)
	syncLine     = lazy(`\(([0-9a-f]{7,})\)`)
	headerCell   = lazy(`\S+(?: \S+)*`)

	describedKind   = lazy(`(?m)^Kind: +Application *$`)
	describedSync   = lazy(`(?m)^  Sync: *\n(?:    .*\n)*?    Status: +(\w+)`)
	describedHealth = lazy(`(?m)^  Health: *\n(?:    .*\n)*?    Status: +(\w+)`)
	describedPhase  = lazy(`(?m)^    Phase: +(\w+)`)
	describedText   = lazy(`(?m)^ +Message: +(.*)`)
)

// cutCommandOutput reads what argocd and kubectl print about Applications, and returns the rest of the text.
func cutCommandOutput(text string) (all []status, rest string) {
	rows := strings.Split(text, "\n")
	var others []string
	for len(rows) > 0 {
		used := 0
		switch {
		case strings.HasPrefix(strings.TrimSpace(rows[0]), "Name: "):
			var s status
			if s, used = readSummary(rows); used == 0 {
				s, used = readDescription(rows)
			}
			if used > 0 {
				all = append(all, s)
			}
		case strings.Contains(rows[0], "NAME") && strings.Contains(rows[0], "HEALTH") && !strings.Contains(rows[0], "KIND"):
			table := readTable(rows)
			for _, row := range table {
				all = append(all, listedApp(row))
			}
			used = 1 + len(table)
		}
		if used == 0 {
			others, used = append(others, rows[0]), 1
		}
		rows = rows[used:]
	}
	return all, strings.Join(others, "\n")
}

// readSummary reads the output of `argocd app get` or `argocd app sync`, and says how many rows that took.
func readSummary(rows []string) (s status, used int) {
	fields := map[string]string{}
	for ; used < len(rows); used++ {
		row := strings.TrimRight(rows[used], " ")
		header := strings.Fields(row)
		if match := summaryField().FindStringSubmatch(row); match != nil && (used == 0 || match[1] != "Name") {
			if _, seen := fields[match[1]]; !seen {
				fields[match[1]] = match[2]
			}
			if match[1] == "Path" && word(match[2]) != "" {
				s.Paths = append(s.Paths, word(match[2]))
			}
		} else if len(header) > 1 && (header[0] == "CONDITION" || header[0] == "GROUP") {
			table := readTable(rows[used:])
			s.readRows(table)
			used += len(table)
		} else if len(header) > 0 {
			break
		}
	}
	if fields["Sync Status"] == "" {
		return status{}, 0
	}
	s.setName(fields["Name"], nil)
	s.Cluster = word(fields["Server"])
	s.Namespace = word(fields["Namespace"])
	s.Repo = word(fields["Repo"])
	s.Sync = syncState(fields["Sync Status"])
	s.Health = healthState(fields["Health Status"])
	s.Phase = phaseState(fields["Phase"])
	s.manual = isManual(fields["Sync Policy"])
	s.message = fields["Message"]
	s.remarks = []string{fields["Health Status"]}
	if revision := submatch(syncLine(), fields["Sync Status"]); revision != "" {
		s.compared = []string{revision}
	}
	if revision := word(fields["Sync Revision"]); isCommit(revision) {
		s.synced = []string{revision}
	}
	return s, used
}

func isManual(policy string) bool { return policy == "Manual" || policy == "<none>" }

// readRows takes the tables of conditions and resources. The CLI merges status.resources and the sync result into one.
func (s *status) readRows(table []kube.Fields) {
	for _, row := range table {
		ref := refOf(row)
		switch {
		case row.String("condition") != "":
			s.conditions = append(s.conditions, argo.Condition{
				Type: row.String("condition"), Message: row.String("message"),
			})
		case ref.Kind == "":
		case phaseState(row["status"]) != "":
			// A row that only the sync result has shows its phase under STATUS, and its result under HEALTH.
			ref.Name = withoutHookSuffix(ref.Name)
			s.results = append(s.results, argo.ResourceResult{
				Ref:       ref,
				HookPhase: phaseState(row["status"]),
				Status:    cmp.Or(argo.ResultCode(row.String("health")), argo.ResultSynced),
				HookType:  row.String("hook"),
				Message:   row.String("message"),
			})
		default:
			s.resources = append(s.resources, argo.ResourceStatus{
				Ref:             ref,
				Status:          argo.SyncStatus(row.String("status")),
				Health:          argo.Health(row.String("health")),
				HealthMessage:   row.String("message"),
				RequiresPruning: strings.Contains(row.String("message"), "requires pruning"),
			})
		}
	}
}

// readDescription reads `kubectl describe application`. Its events are history, and are left out.
func readDescription(rows []string) (s status, used int) {
	if !strings.HasPrefix(rows[0], "Name:") {
		return status{}, 0
	}
	for used = 1; used < len(rows); used++ {
		row := rows[used]
		topLevel := row != "" && row[0] != ' '
		if topLevel && (strings.HasPrefix(row, "Name:") || !summaryField().MatchString(row)) {
			break
		}
	}
	text, _, _ := strings.Cut(strings.Join(rows[:used], "\n")+"\n", "\nEvents:")
	if !describedKind().MatchString(text) {
		return status{}, 0
	}
	s.setName(strings.TrimPrefix(rows[0], "Name:"), strings.TrimPrefix(rows[1], "Namespace:"))
	s.Sync = syncState(submatch(describedSync(), text))
	s.Health = healthState(submatch(describedHealth(), text))
	s.Phase = phaseState(submatch(describedPhase(), text))
	for _, match := range describedText().FindAllStringSubmatch(text, -1) {
		s.remarks = append(s.remarks, match[1])
	}
	return s, used
}

func listedApp(row kube.Fields) status {
	var s status
	if _, fromArgoCLI := row["cluster"]; fromArgoCLI {
		s.setName(row["name"], nil)
		s.Cluster = word(row["cluster"])
		s.Namespace = word(row["namespace"])
		s.Repo = word(row["repo"])
		s.manual = isManual(row.String("syncpolicy"))
	} else {
		s.setName(strings.TrimPrefix(row.String("name"), "application.argoproj.io/"), row["namespace"])
	}
	s.Sync = syncState(field(row, "sync status", "status"))
	s.Health = healthState(field(row, "health status", "health"))
	s.compared = revisions(row)
	return s
}

// readTable cuts the rows under a header at the header's offsets, because cells may be blank or hold spaces.
// The keys are the column names in lower case.
func readTable(rows []string) []kube.Fields {
	columns := headerCell().FindAllStringIndex(rows[0], -1)
	var table []kube.Fields
	for _, row := range rows[1:] {
		cells := []rune(row)
		splitsWord := func(column []int) bool {
			at := column[0]
			return at > 0 && at < len(cells) && cells[at-1] != ' ' && cells[at] != ' '
		}
		misaligned := slices.ContainsFunc(columns[:min(len(columns), 2)], splitsWord)
		if strings.TrimSpace(row) == "" || strings.HasPrefix(row, "$ ") || misaligned {
			break
		}
		fields := kube.Fields{}
		for i, column := range columns {
			start, end := min(column[0], len(cells)), len(cells)
			if i+1 < len(columns) {
				end = min(columns[i+1][0], end)
			}
			fields[strings.ToLower(rows[0][column[0]:column[1]])] = strings.TrimSpace(string(cells[start:end]))
		}
		table = append(table, fields)
	}
	return table
}

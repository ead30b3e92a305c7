package boot

import "github.com/syncmend/syncmend/internal/model"

// A fact is something that comes true during a boot and stays so. It holds once each of its clauses does.
type fact int32

// link says why a fact depends on a clause.
type link uint8

const (
	follows     link = iota // plain sequence
	onStep                  // an object waits for its step
	onHealth                // a step waits for one of its objects
	onCreation              // an app waits for its Application
	onStage                 // an app waits for an earlier RollingSync step
	onNeed                  // an object or an app waits for a provider
	refused                 // too large to apply
	neverSynced             // only an app that has nothing but hooks provides the need
	unselected              // no RollingSync step selects the app
)

// A clause holds once any of its facts does. With none, it never holds.
type clause struct {
	owner fact
	any   []fact
	link  link
	app   *model.App
	node  *model.Node
	need  *model.Need
	// granted clauses count as met, so that the faults behind a known one show.
	granted bool
}

// network holds the facts and clauses of one play.
type network struct {
	clauses []*clause
	owned   [][]*clause // by fact: the clauses that it waits for
	users   [][]int32   // by fact: the indexes of the clauses that it meets
}

func (n *network) newFact() fact {
	n.owned = append(n.owned, nil)
	n.users = append(n.users, nil)
	return fact(len(n.owned) - 1)
}

func (n *network) add(c clause) {
	for _, f := range c.any {
		n.users[f] = append(n.users[f], int32(len(n.clauses)))
	}
	n.clauses = append(n.clauses, &c)
	n.owned[c.owner] = append(n.owned[c.owner], &c)
}

// after makes owner wait for earlier.
func (n *network) after(owner, earlier fact) { n.add(clause{owner: owner, any: []fact{earlier}}) }

// state says which facts hold.
type state []bool

func (s state) meets(c *clause) bool {
	if c.granted {
		return true
	}
	for _, f := range c.any {
		if s[f] {
			return true
		}
	}
	return false
}

// solve finds every fact that can come true. The withheld ones never do.
func (n *network) solve(withheld ...fact) state {
	open := make([]int32, len(n.owned)) // by fact: how many of its clauses are unmet
	met := make([]bool, len(n.clauses))
	for i, c := range n.clauses {
		met[i] = c.granted
		if !c.granted {
			open[c.owner]++
		}
	}
	for _, f := range withheld {
		open[f]++
	}
	var queue []fact
	for f, count := range open {
		if count == 0 {
			queue = append(queue, fact(f))
		}
	}
	holds := make(state, len(open))
	for len(queue) > 0 {
		f := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		holds[f] = true
		for _, i := range n.users[f] {
			if met[i] {
				continue
			}
			met[i] = true
			owner := n.clauses[i].owner
			open[owner]--
			if open[owner] == 0 {
				queue = append(queue, owner)
			}
		}
	}
	return holds
}

// deadlocks returns the groups of false facts that keep a goal false and wait for nothing but each other.
// They are the strongly connected components with no edge out, found by Tarjan's algorithm.
func (n *network) deadlocks(holds state, goals []fact) []map[fact]bool {
	order, low := make([]int32, len(holds)), make([]int32, len(holds))
	onStack, waitsOutside := make([]bool, len(holds)), make([]bool, len(holds))
	var stack []fact
	var found []map[fact]bool
	var count int32
	var visit func(f fact)
	visit = func(f fact) {
		count++
		order[f] = count
		low[f] = count
		onStack[f] = true
		stack = append(stack, f)
		n.eachAwaited(holds, f, func(_ *clause, next fact) {
			if order[next] == 0 {
				visit(next)
			}
			if onStack[next] {
				low[f] = min(low[f], low[next])
			} else {
				waitsOutside[f] = true
			}
		})
		if low[f] != order[f] {
			return
		}
		members, closed := map[fact]bool{}, true
		for !members[f] {
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			onStack[top] = false
			members[top] = true
			closed = closed && !waitsOutside[top]
		}
		if closed {
			found = append(found, members)
		}
	}
	for _, goal := range goals {
		if !holds[goal] && order[goal] == 0 {
			visit(goal)
		}
	}
	return found
}

// eachAwaited calls visit for every fact that could bring f closer to holding.
func (n *network) eachAwaited(holds state, f fact, visit func(*clause, fact)) {
	for _, c := range n.owned[f] {
		if !holds.meets(c) {
			for _, next := range c.any {
				visit(c, next)
			}
		}
	}
}

// waitingFor returns the false facts that wait for f, directly or not, through the clauses that follow accepts.
func (n *network) waitingFor(holds state, f fact, follow func(*clause) bool) map[fact]bool {
	seen := map[fact]bool{f: true}
	for queue := []fact{f}; len(queue) > 0; queue = queue[1:] {
		for _, i := range n.users[queue[0]] {
			if c := n.clauses[i]; !seen[c.owner] && !holds.meets(c) && follow(c) {
				seen[c.owner] = true
				queue = append(queue, c.owner)
			}
		}
	}
	return seen
}

package argoconfig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

const (
	luaJob = "health-check"
	// luaTimeLimit is for one check on all its objects. Argo CD allows a second for each.
	luaTimeLimit = 3 * time.Second
)

// Jobs holds the job that runs a repo's health checks, which are untrusted.
func Jobs() worker.Jobs { return worker.Jobs{luaJob: serveLua} }

type luaRequest struct {
	Check   check
	Objects []kube.Fields
}

// serveLua replies with the health status that the check gives each object.
func serveLua(ctx context.Context, encoded []byte) ([]byte, error) {
	var req luaRequest
	if err := json.Unmarshal(encoded, &req); err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, luaTimeLimit)
	defer cancel()
	state := newSandbox(req.Check.OpenLibs)
	defer state.Close()
	state.SetContext(ctx)
	script, err := state.Load(strings.NewReader(req.Check.Script), "health.lua")
	if err != nil {
		return nil, luaError(err)
	}
	statuses := make([]string, len(req.Objects))
	for i, object := range req.Objects {
		statuses[i], err = healthOf(state, script, object)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return nil, fmt.Errorf("it runs past the limit of %s", luaTimeLimit)
		}
		if err != nil {
			return nil, luaError(err)
		}
	}
	return json.Marshal(statuses)
}

// newSandbox has the libraries that Argo CD gives a check (util/lua/lua.go in 3.4.3), less those that can reach
// outside the interpreter.
func newSandbox(openLibs bool) *lua.LState {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	libraries := []lua.LGFunction{lua.OpenBase, lua.OpenTable}
	if openLibs {
		libraries = append(libraries, lua.OpenString, lua.OpenMath)
	}
	for _, open := range libraries {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	for _, name := range []string{"dofile", "loadfile", "module", "require", "_printregs", "collectgarbage"} {
		state.SetGlobal(name, lua.LNil)
	}
	state.SetGlobal("print", state.NewFunction(func(*lua.LState) int { return 0 }))
	// The clock stands still, so that the same repo gives the same answer.
	os := state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{
		"time": returning(lua.LNumber(1e9)),
		"date": osDate,
	})
	if openLibs {
		state.SetGlobal("os", os)
	}
	state.SetGlobal("require", state.NewFunction(func(state *lua.LState) int {
		name := state.CheckString(1)
		module := state.GetGlobal(name)
		if name == "os" {
			module = os
		}
		if module.Type() != lua.LTTable {
			state.RaiseError("module %s not found", name)
		}
		state.Push(module)
		return 1
	}))
	return state
}

func returning(value lua.LValue) lua.LGFunction {
	return func(state *lua.LState) int {
		state.Push(value)
		return 1
	}
}

// osDate gives a result of the right type: a table for the format *t, and otherwise a text.
func osDate(state *lua.LState) int {
	if !strings.HasSuffix(state.OptString(1, ""), "*t") {
		return returning(lua.LString("2001-09-09T01:46:40Z"))(state)
	}
	date := map[string]any{"year": 2001., "month": 9., "day": 9., "hour": 1., "min": 46., "sec": 40., "wday": 1.}
	return returning(toLua(state, date))(state)
}

func healthOf(state *lua.LState, script *lua.LFunction, object kube.Fields) (string, error) {
	// Checks keep their result in a global, which must not carry over to the next object.
	globals, inherited := state.NewTable(), state.NewTable()
	inherited.RawSetString("__index", state.G.Global)
	state.SetMetatable(globals, inherited)
	globals.RawSetString("obj", toLua(state, map[string]any(object)))
	script.Env = globals
	if err := state.CallByParam(lua.P{Fn: script, NRet: 1, Protect: true}); err != nil {
		return "", err
	}
	defer state.Pop(1)
	switch result := state.Get(-1).(type) {
	case *lua.LTable:
		return lua.LVAsString(result.RawGetString("status")), nil
	case *lua.LNilType:
		return "", nil
	default:
		return "", fmt.Errorf("it returns a %s, not a table", result.Type())
	}
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch v := value.(type) {
	case string:
		return lua.LString(v)
	case float64:
		return lua.LNumber(v)
	case bool:
		return lua.LBool(v)
	case []any:
		list := state.CreateTable(len(v), 0)
		for _, item := range v {
			list.Append(toLua(state, item))
		}
		return list
	case map[string]any:
		table := state.CreateTable(0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			table.RawSetString(key, toLua(state, v[key]))
		}
		return table
	}
	return lua.LNil
}

// luaError drops the stack trace.
func luaError(err error) error {
	message, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(strings.TrimSpace(message))
}

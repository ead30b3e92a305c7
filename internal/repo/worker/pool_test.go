package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/source/machine"
)

func TestMain(m *testing.M) {
	simple := func(work func(request []byte) ([]byte, error)) Handler {
		return func(_ context.Context, request []byte) ([]byte, error) { return work(request) }
	}
	Serve(Jobs{
		"echo": simple(func(request []byte) ([]byte, error) {
			fmt.Println("a library's chatter")
			return request, nil
		}),
		"pid":   simple(func([]byte) ([]byte, error) { return []byte(strconv.Itoa(os.Getpid())), nil }),
		"env":   simple(func([]byte) ([]byte, error) { return []byte(strings.Join(os.Environ(), " ")), nil }),
		"fail":  simple(func([]byte) ([]byte, error) { return nil, errors.New("no luck") }),
		"panic": simple(func([]byte) ([]byte, error) { panic("oops") }),
		"exit":  simple(func([]byte) ([]byte, error) { os.Exit(7); return nil, nil }),
		// It is killed for as long as its folder holds a file, and removes one each time.
		"killed": simple(func(folder []byte) ([]byte, error) {
			if lives, _ := os.ReadDir(string(folder)); len(lives) > 0 {
				_ = os.Remove(string(folder) + "/" + lives[0].Name())
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				select {}
			}
			return []byte("done"), nil
		}),
		"no files": simple(func([]byte) ([]byte, error) { return nil, fmt.Errorf("a.yaml: %w", syscall.EMFILE) }),
		"hang": simple(func(signal []byte) ([]byte, error) {
			_ = os.WriteFile(string(signal), nil, 0o600)
			select {}
		}),
		"grow": simple(func([]byte) ([]byte, error) {
			for kept := [][]byte{}; len(kept) >= 0; {
				kept = append(kept, bytes.Repeat([]byte("x"), 1<<20)) //nolint:staticcheck // only its size matters
			}
			return nil, nil
		}),
		"leap": simple(func([]byte) ([]byte, error) { return bytes.Repeat([]byte("x"), 1<<30)[:1], nil }),
		"get": simple(func(url []byte) ([]byte, error) {
			response, err := http.Get(string(url))
			if err == nil {
				err = response.Body.Close()
			}
			return nil, err
		}),
		"run": simple(func([]byte) ([]byte, error) { return exec.Command("git", "--version").Output() }),
	})
	os.Exit(m.Run())
}

func newPool(t *testing.T, limits Limits) *Pool {
	pool := NewPool(limits)
	t.Cleanup(pool.Close)
	return pool
}

func TestWorkersAreFewAndLongLived(t *testing.T) {
	pool := newPool(t, Limits{Workers: 2})
	var group sync.WaitGroup
	var pids sync.Map
	for i := range 20 {
		group.Go(func() {
			request := bytes.Repeat([]byte{byte(i)}, i*50_000)
			if reply, err := pool.Run(t.Context(), "echo", request); err != nil || !bytes.Equal(reply, request) {
				t.Errorf("job %d came back changed: %v", i, err)
			}
			pid, _ := pool.Run(t.Context(), "pid", nil)
			pids.Store(string(pid), true)
		})
	}
	group.Wait()
	count := 0
	for pid := range pids.Range {
		if count++; count > 2 || pid == strconv.Itoa(os.Getpid()) || pid == "" {
			t.Errorf("a job ran in process %q, one of %d", pid, count)
		}
	}
}

func TestAFailureCostsOnlyItsJob(t *testing.T) {
	pool := newPool(t, Limits{Workers: 1, Memory: 128 << 20})
	for job, want := range map[string]string{
		"fail": "no luck", "panic": "oops", "exit": "exit status 7", "unknown": "no such job",
		"grow": "the memory limit of 128 MiB", "leap": "the memory limit of 128 MiB",
	} {
		if _, err := pool.Run(t.Context(), job, nil); err == nil || !strings.Contains(err.Error(), want) || machine.Caused(err) {
			t.Errorf("%s: got %v, want %s", job, err, want)
		}
		if reply, err := pool.Run(t.Context(), "echo", []byte("next")); string(reply) != "next" {
			t.Errorf("after %s: %v", job, err)
		}
	}
}

func TestAJobThatTheMachineFailsIsTriedAgainAndThenBlamesIt(t *testing.T) {
	pool := newPool(t, Limits{Workers: 1})
	twice := testtool.WriteTree(t, map[string]string{"1": "", "2": ""})
	if reply, err := pool.Run(t.Context(), "killed", []byte(twice)); string(reply) != "done" {
		t.Errorf("after two kills: %q, %v", reply, err)
	}
	thrice := testtool.WriteTree(t, map[string]string{"1": "", "2": "", "3": ""})
	if _, err := pool.Run(t.Context(), "killed", []byte(thrice)); !machine.Caused(err) {
		t.Errorf("after three kills: %v", err)
	}
	if _, err := pool.Run(t.Context(), "no files", nil); !machine.Caused(err) || !strings.HasPrefix(err.Error(), "a.yaml") {
		t.Errorf("with no file descriptor left: %v", err)
	}
}

func TestTimeLimit(t *testing.T) {
	_, err := newPool(t, Limits{Time: 200 * time.Millisecond}).Run(t.Context(), "hang", nil)
	if limit, ok := errors.AsType[*LimitError](err); !ok || limit.Limit != "the time limit of 200ms" {
		t.Errorf("got %v", err)
	}
}

// onceHanging starts a job that never ends, calls stop when it runs, and returns the job's error.
func onceHanging(ctx context.Context, t *testing.T, pool *Pool, stop func()) error {
	signal := t.TempDir() + "/running"
	done := make(chan error)
	go func() {
		_, err := pool.Run(ctx, "hang", []byte(signal))
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(5 * time.Millisecond):
			if _, err := os.Stat(signal); err == nil {
				stop()
				return <-done
			}
		}
	}
}

func TestCancellingAndClosingStopARunningJob(t *testing.T) {
	pool := newPool(t, Limits{Time: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	if err := onceHanging(ctx, t, pool, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	if err := onceHanging(t.Context(), t, pool, pool.Close); !errors.Is(err, ErrClosed) {
		t.Errorf("on closing: %v", err)
	}
	if _, err := pool.Run(t.Context(), "echo", nil); !errors.Is(err, ErrClosed) {
		t.Errorf("after closing: %v", err)
	}
}

func TestAWorkerHasNoCredentialsNetworkOrPrograms(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "hunter2")
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	pool := newPool(t, Limits{})
	if env, err := pool.Run(t.Context(), "env", nil); err != nil || bytes.Contains(env, []byte("hunter2")) {
		t.Errorf("got the environment %s, %v", env, err)
	}
	if _, err := pool.Run(t.Context(), "get", []byte(server.URL)); err == nil || requests.Load() > 0 {
		t.Errorf("a worker reached the server: %v", err)
	}
	if out, err := pool.Run(t.Context(), "run", nil); err == nil {
		t.Errorf("a worker ran git: %s", out)
	}
}

package dbtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database"
)

// Each runs the test once on SQLite and once on PostgreSQL, side by side. Each call of address makes an empty database.
func Each(t *testing.T, test func(t *testing.T, address func(testing.TB) string)) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, SQLite)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, StartPostgres(t).NewDatabase)
	})
}

// SQLite returns the path of a database file that doesn't exist yet.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "syncmend.db") }

// Open opens a database until the test ends.
func Open(t testing.TB, address string) database.DB {
	t.Helper()
	db, err := database.Open(context.Background(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Postgres is a server on loopback that lasts until the test ends.
type Postgres struct {
	bin, dir, port string
	databases      atomic.Int64
}

// StartPostgres starts a new server.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	program, err := filepath.EvalSymlinks(testtool.Path(t, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	// Not t.TempDir, whose parent the server's own user may not enter.
	dir, err := os.MkdirTemp("", "syncmend-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() == 0 {
		handToNobody(t, dir)
	}
	_, port, _ := net.SplitHostPort(FreeAddress(t))
	p := &Postgres{bin: filepath.Dir(program), dir: dir, port: port}
	p.run(t, "initdb", "--pgdata=data", "--username=syncmend", "--auth=trust", "--encoding=UTF8", "--no-locale",
		"--no-sync")
	t.Cleanup(func() { _ = p.command("pg_ctl", "stop", "--pgdata=data", "--mode=immediate").Run() })
	p.Start(t)
	return p
}

// Start starts the server again after Stop.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	options := "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c port=" + p.port
	p.run(t, "pg_ctl", "start", "--pgdata=data", "--log=log", "--wait", "--options="+options)
}

// Stop shuts the server down, cutting off its clients.
func (p *Postgres) Stop(t testing.TB) {
	t.Helper()
	p.run(t, "pg_ctl", "stop", "--pgdata=data", "--mode=fast", "--wait")
}

// NewDatabase returns the URL of an empty database.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", p.databases.Add(1))
	p.run(t, "createdb", "--host=127.0.0.1", "--port="+p.port, "--username=syncmend", name)
	return fmt.Sprintf("postgres://syncmend@127.0.0.1:%s/%s?sslmode=disable", p.port, name)
}

func (p *Postgres) run(t testing.TB, program string, args ...string) {
	t.Helper()
	if out, err := p.command(program, args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.dir, "log"))
		t.Fatalf("%s: %v\n%s%s", program, err, out, log)
	}
}

// command drops root, as which PostgreSQL refuses to run.
func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	words := append([]string{filepath.Join(p.bin, program)}, args...)
	if os.Geteuid() == 0 {
		words = append([]string{"runuser", "-u", "nobody", "--"}, words...)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = p.dir
	return cmd
}

func handToNobody(t testing.TB, dir string) {
	t.Helper()
	nobody, err := user.Lookup("nobody")
	if err != nil {
		testtool.Unavailable(t, "a user for PostgreSQL", err)
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	if err := os.Chown(dir, uid, -1); err != nil {
		t.Fatal(err)
	}
}

package faults

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jmoiron/sqlx"

	"tieout/internal/postgres"
)

// cluster is a PostgreSQL that belongs to one test, which may therefore restart it.
type cluster struct {
	bin, dir, url string
	owner         *syscall.Credential // nil for the test's own user
}

func newCluster(t *testing.T) *cluster {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if len(found) == 0 {
		t.Skip("needs PostgreSQL: there is no /usr/lib/postgresql/*/bin/initdb")
	}
	dir, err := os.MkdirTemp("", "tieout-cluster-") // another user could not reach into t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) }) // the test is over
	port := freePort(t)
	c := &cluster{bin: filepath.Dir(found[len(found)-1]), dir: dir, url: fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", port)}
	if os.Geteuid() == 0 {
		account, err := user.Lookup("postgres")
		if err != nil {
			t.Skipf("needs PostgreSQL's own user, since it refuses root: %v", err)
		}
		uid, _ := strconv.Atoi(account.Uid) // both are numbers on Unix
		gid, _ := strconv.Atoi(account.Gid)
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	c.run(t, "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	t.Cleanup(func() { c.run(t, "pg_ctl", "stop", "-m", "immediate") })
	c.run(t, "pg_ctl", "start", "-l", "log", "-o", fmt.Sprintf("-F -h 127.0.0.1 -p %d -k %s", port, dir))
	return c
}

// freePort looks below the ports that the system gives out, so that no connection takes
// it during a restart.
func freePort(t *testing.T) int {
	for range 100 {
		port := 10_000 + rand.IntN(10_000)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}

// empty drops every table, and returns a connection that outlives a restart.
func (c *cluster) empty(t *testing.T) *sqlx.DB {
	db, err := postgres.Connect(t.Context(), c.url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() }) // the test is over
	db.SetMaxIdleConns(0)
	db.MustExec(`DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	return db
}

// restart returns once the server answers again. The mode "immediate" is a crash.
func (c *cluster) restart(t *testing.T, mode string) {
	c.run(t, "pg_ctl", "restart", "-l", "log", "-m", mode)
}

func (c *cluster) run(t *testing.T, program string, args ...string) {
	t.Helper()
	command := exec.Command(filepath.Join(c.bin, program), args...)
	command.Dir, command.Env = c.dir, []string{"PGDATA=" + filepath.Join(c.dir, "data")}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: c.owner}
	if output, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(c.dir, "log")) // there may be none yet
		t.Fatalf("%s: %v\n%s%s", command, err, output, log)
	}
}
